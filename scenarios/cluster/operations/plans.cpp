#include <algorithm>

#include "scenarios/checks/cluster_state.hpp"
#include "scenarios/cluster/errands.hpp"
#include "scenarios/cluster/operations/evacuation.hpp"
#include "scenarios/cluster/operations/procedure.hpp"

// The steps of each kind of operation.

namespace faultline::scenario {
namespace {

using wire::ErrorCode;

/// A broker that has just started takes a moment to show in what the others say.
constexpr Duration time_for_news = 1s;

bool any_answer(const auto& /*answer*/) { return true; }

/// `on_retry` is what an attempt gets if an earlier one has done the work.
auto done_or(ErrorCode on_retry) {
  return [on_retry](const client::Admin::TopicOutcomes& outcomes) {
    return outcomes.front().error == ErrorCode::none || outcomes.front().error == on_retry;
  };
}

bool has_no_errors(const auto& by_partition) {
  return std::ranges::all_of(
      by_partition, [](const auto& each) { return each.second.error_code == ErrorCode::none; });
}

bool are_in_sync(const client::Admin::TopicDescriptions& topics,
                 const client::Admin::Reassignments& moving,
                 const std::vector<BrokerId>& in_service) {
  for (const auto& topic : topics) {
    for (const auto& partition : topic.partitions) {
      if (moving.contains({topic.name.value_or(""), partition.partition_index})) continue;
      for (const BrokerId replica : partition.replica_nodes) {
        if (among(in_service, replica) && !among(partition.isr_nodes, replica)) return false;
      }
    }
  }
  return true;
}

/// The setting of that name for leaders, and the one for followers.
std::vector<wire::ConfigEdit> on_both_sides(std::string_view setting, bool on,
                                            const std::string& value) {
  std::vector<wire::ConfigEdit> edits;
  for (const std::string_view side : {"leader", "follower"}) {
    wire::ConfigEdit& edit = edits.emplace_back();
    edit.name = fmt::format("{}.replication.throttled.{}", side, setting);
    edit.config_operation = on ? wire::ConfigOperation::set : wire::ConfigOperation::remove;
    if (on) edit.value = value;
  }
  return edits;
}

}  // namespace

void Procedure::plan() {
  switch (operation_.kind) {
    case OperationKind::create_topic: return create_topic();
    case OperationKind::delete_topic: return delete_topic();
    case OperationKind::add_partitions: return add_partitions();
    case OperationKind::delete_records: return delete_records();
    case OperationKind::reassign: return reassign();
    case OperationKind::elect_leaders: return elect_leaders();
    case OperationKind::add_broker: return add_broker();
    case OperationKind::retire_broker: return retire_broker();
    case OperationKind::rolling_restart: return restart_brokers();
    case OperationKind::reset_offsets: return reset_offsets();
    case OperationKind::set_config: break;
  }
  std::vector<wire::ConfigEdit> edits;
  for (const auto& [setting, value] : operation_.config) {
    edits.push_back({setting, wire::ConfigOperation::set, value});
  }
  alter_topic(operation_.topic, edits);
}

void Procedure::create_topic() {
  add([this] {
    call_ = admin_.create_topics({new_topic(*desk_.scenario.find_topic(operation_.topic))},
                                 concluding(done_or(ErrorCode::topic_already_exists)));
  });
  act([this] { desk_.topics.insert(operation_.topic); });
}

void Procedure::delete_topic() {
  desk_.topics.erase(operation_.topic);
  add([this] {
    call_ = admin_.delete_topics({operation_.topic},
                                 concluding(done_or(ErrorCode::unknown_topic_or_partition)));
  });
}

void Procedure::add_partitions() {
  add([this] {
    call_ = admin_.create_partitions({{operation_.topic, operation_.partition_count}},
                                     concluding(done_or(ErrorCode::invalid_partitions)));
  });
}

void Procedure::delete_records() {
  // By offset, so that an attempt that lands late takes no more than it would have.
  add([this] {
    look_up_offsets(wire::latest_timestamp, [this] {
      call_ = admin_.delete_records(offsets_, concluding(has_no_errors<Admin::Deletions>));
    });
  });
}

void Procedure::reassign() {
  Admin::Targets targets;
  Admin::Targets cancellations;
  std::set<std::string> topics;
  for (const auto& [partition, replicas] : operation_.moves) {
    targets[partition] = wire::BrokerIds(replicas.begin(), replicas.end());
    cancellations[partition] = std::nullopt;
    topics.insert(partition.topic);
  }
  set_throttle(topics, true);
  submit(std::move(targets));
  go_to_background();
  if (operation_.cancel_after) {
    wait(*operation_.cancel_after);
    submit(std::move(cancellations));
  }
  add([this] {
    call_ =
        admin_.list_reassignments(concluding([](const auto& moving) { return moving.empty(); }));
  });
  set_throttle(topics, false);
}

void Procedure::elect_leaders() {
  // Like Kafka's tool, it leaves a partition as it is if the election cannot be held.
  add([this] {
    const auto type =
        operation_.unclean ? wire::ElectionType::unclean : wire::ElectionType::preferred;
    call_ = admin_.elect_leaders(type, operation_.partitions,
                                 concluding(any_answer<Admin::PartitionOutcomes>));
  });
}

void Procedure::add_broker() {
  desk_.roster.commission(operation_.broker);
  await_registration(operation_.broker, true);
}

void Procedure::retire_broker() {
  set_throttle(desk_.topics, true);
  const auto evacuate = [this](const client::AdminResult<Admin::TopicDescriptions>& topics) {
    if (!topics) return conclude(false);
    const Admin::Targets targets = plan_evacuation(
        operation_.broker, desk_.roster.brokers_in_service(), *topics, desk_.scenario.cluster);
    if (targets.empty()) return conclude(true);
    call_ = admin_.reassign(targets, [this](const auto& /*outcomes*/) { conclude(false); });
  };
  // It goes round until nothing is left, since a topic can be created on the broker meanwhile.
  add([this, evacuate] {
    call_ = admin_.list_reassignments([this, evacuate](const auto& moving) {
      if (!moving || !moving->empty()) return conclude(false);
      call_ = admin_.describe_topics(std::nullopt, evacuate);
    });
  });
  set_throttle(desk_.topics, false);
  act([this] { desk_.roster.retire(operation_.broker); });
  await([this] { return !desk_.roster.running(index_of(operation_.broker)); });
  // If a fault ended it first, its session lives on, and a new topic would be placed on it.
  await_registration(operation_.broker, false);
}

void Procedure::restart_brokers() {
  go_to_background();
  for (const BrokerId broker : desk_.roster.brokers_in_service()) {
    const NodeIndex node = index_of(broker);
    await_full_isrs();
    act([this, node] { desk_.roster.stand_down(node); });
    await([this, node] { return !desk_.roster.running(node); });
    wait(operation_.downtime);
    act([this, node] { desk_.roster.call_up(node); });
    wait(time_for_news);
    await_registration(broker, true);
  }
  await_full_isrs();
}

void Procedure::reset_offsets() {
  NodeSet members;
  const std::vector<NodeSpec> nodes = lay_out(desk_.scenario);
  for (NodeIndex node = 0; node < nodes.size(); ++node) {
    if (nodes[node].kind == TargetKind::consumer && nodes[node].owner == operation_.group) {
      members.push_back(node);
    }
  }
  for (const NodeIndex member : members) desk_.roster.stand_down(member);
  for (const NodeIndex member : members)
    await([this, member] { return !desk_.roster.running(member); });

  const auto commit = [this] {
    std::vector<CommitId> attempts;
    for (const auto& [partition, offset] : offsets_) {
      attempts.push_back(desk_.judge.reset_attempted(operation_.group, partition, offset));
    }
    call_ =
        admin_.commit_offsets(operation_.group, offsets_, concluding([this, attempts](Admin::Done) {
                                for (const CommitId attempt : attempts)
                                  desk_.judge.history().commit_acknowledged(attempt);
                                return true;
                              }));
  };
  add([this, commit] {
    look_up_offsets(operation_.to_latest ? wire::latest_timestamp : wire::earliest_timestamp,
                    commit);
  });
  for (const NodeIndex member : members) act([this, member] { desk_.roster.call_up(member); });
}

void Procedure::alter_topic(const std::string& topic, const std::vector<wire::ConfigEdit>& edits) {
  add([this, topic, edits] {
    if (!desk_.topics.contains(topic)) return conclude(true);
    call_ = admin_.alter_configs(wire::ResourceType::topic, topic, edits,
                                 concluding(any_answer<Admin::Done>));
  });
}

void Procedure::set_throttle(const std::set<std::string>& topics, bool on) {
  if (!operation_.throttle) return;
  add([this, edits = on_both_sides("rate", on, std::to_string(*operation_.throttle))] {
    call_ = admin_.alter_configs(wire::ResourceType::broker, "", edits,
                                 concluding(any_answer<Admin::Done>));
  });
  for (const std::string& topic : topics) alter_topic(topic, on_both_sides("replicas", on, "*"));
}

void Procedure::submit(Admin::Targets targets) {
  const auto left = std::make_shared<Admin::Targets>(std::move(targets));
  const auto strike_off = [left](const Admin::PartitionOutcomes& outcomes) {
    for (const auto& [partition, outcome] : outcomes) {
      const ErrorCode error = outcome.error;
      if (error == ErrorCode::none || error == ErrorCode::no_reassignment_in_progress)
        left->erase(partition);
    }
    return left->empty();
  };
  add([this, left, strike_off] {
    std::erase_if(*left,
                  [&](const auto& each) { return !desk_.topics.contains(each.first.topic); });
    if (left->empty()) return conclude(true);
    call_ = admin_.reassign(*left, concluding(strike_off));
  });
}

void Procedure::await_registration(BrokerId broker, bool registered) {
  add([this, broker, registered] {
    call_ = admin_.describe_cluster(concluding([broker, registered](
                                                   const client::ClusterDescription& cluster) {
      return std::ranges::count(cluster.brokers, broker,
                                &wire::MetadataResponse::Broker::node_id) == (registered ? 1 : 0);
    }));
  });
}

void Procedure::await_full_isrs() {
  add([this] {
    call_ =
        admin_.list_reassignments([this](const client::AdminResult<Admin::Reassignments>& listed) {
          if (!listed) return conclude(false);
          const auto in_sync = [this, moving = *listed](const auto& topics) {
            return are_in_sync(topics, moving, desk_.roster.brokers_in_service());
          };
          call_ = admin_.describe_topics(std::nullopt, concluding(in_sync));
        });
  });
}

void Procedure::look_up_offsets(WallTime which, std::function<void()> then) {
  call_ = admin_.list_offsets(
      operation_.partitions, which,
      [this, then = std::move(then)](const client::AdminResult<Admin::ListedOffsets>& listed) {
        if (!listed || !has_no_errors(*listed)) return conclude(false);
        for (const auto& [partition, found] : *listed) offsets_[partition] = found.offset;
        then();
      });
}

}  // namespace faultline::scenario
