#include "core/controller/orders.hpp"

#include <utility>

#include "core/controller/config_rules.hpp"
#include "core/controller/reassignment_rules.hpp"
#include "core/controller/znodes.hpp"

namespace faultline::controller {
namespace {

using wire::ElectionType;
using wire::ErrorCode;

Refusal no_such_partition() {
  return {ErrorCode::unknown_topic_or_partition, "There is no such partition."};
}

bool is_led_as_wanted(const PartitionState& state, ElectionType type) {
  return type == ElectionType::unclean ? state.leader.valid()
                                       : state.leader == state.replicas.front();
}

/// How much longer the topic's znode gets when `state` heads for `target`.
std::size_t znode_growth(const PartitionState& state, const BrokerIds& target) {
  const std::size_t before = znode::assignment_size(state);
  return std::max(znode::assignment_size(retarget(state, target)), before) - before;
}

std::size_t znode_size(const std::vector<BrokerIds>& partitions) {
  std::size_t size = 0;
  for (const BrokerIds& replicas : partitions) {
    size += znode::assignment_size(PartitionState{.replicas = replicas});
  }
  return size;
}

/// Once all that was ordered is under way.
std::size_t znode_size(const std::string& name, const View& view, const Requests& requests) {
  const auto topic = view.topics.find(name);
  if (topic == view.topics.end()) return 0;
  std::size_t size = znode::assignment_size(topic->second);
  for (auto order = requests.reassignments.lower_bound({name, 0});
       order != requests.reassignments.end() && order->first.topic == name; ++order) {
    size += znode_growth(*find_partition(view, order->first), order->second);
  }
  const auto added = requests.partitions_to_add.find(name);
  return size + (added == requests.partitions_to_add.end() ? 0 : znode_size(added->second));
}

/// A cancellation becomes a reassignment to the origin here, so that it holds even if the plan that
/// is being written completes what it cancels.
Result<BrokerIds, Refusal> choose_target(const std::optional<BrokerIds>& wanted,
                                         const PartitionState& state, bool is_ordered,
                                         const std::vector<wire::BrokerInfo>& brokers) {
  if (wanted) {
    if (auto refusal = check_replicas(*wanted, brokers, state.replicas)) return *refusal;
    return *wanted;
  }
  if (state.reassignment || is_ordered) return origin_of(state);
  return Refusal{ErrorCode::no_reassignment_in_progress, "The partition is not being reassigned."};
}

}  // namespace

const PartitionState* find_partition(const View& view, const TopicPartition& partition) {
  const auto topic = view.topics.find(partition.topic);
  if (topic == view.topics.end()) return nullptr;
  const auto announced = topic->second.announced();
  const bool exists = partition.partition >= 0 && partition.partition < std::ssize(announced);
  return exists ? &announced[partition.partition].state : nullptr;
}

Verdict order_partitions(const wire::CreatePartitionsRequest::Topic& wanted, bool validate_only,
                         const View& view, Requests& requests) {
  if (find_partition(view, {wanted.name, 0}) == nullptr) {
    return Refusal{ErrorCode::unknown_topic_or_partition, "There is no such topic."};
  }
  if (is_internal_topic(wanted.name)) {
    return Refusal{ErrorCode::invalid_request,
                   "Coordinators find their records by this topic's partition count."};
  }
  const Topic& topic = view.topics.at(wanted.name);
  const auto earlier = requests.partitions_to_add.find(wanted.name);
  const std::size_t count =
      topic.partitions.size() +
      (earlier == requests.partitions_to_add.end() ? 0 : earlier->second.size());
  const auto added = design_partitions(wanted, topic, count, known_brokers(view, requests));
  if (!added) return added.error();
  if (znode_size(wanted.name, view, requests) + znode_size(*added) > znode::max_assignment_size) {
    return Refusal{ErrorCode::policy_violation, "The topic's znode has no room."};
  }
  if (validate_only) return std::nullopt;
  auto& all = requests.partitions_to_add[wanted.name];
  all.insert(all.end(), added->begin(), added->end());
  requests.focus.topics.insert(wanted.name);
  return std::nullopt;
}

std::vector<Verdict> order_reassignments(
    const wire::AlterPartitionReassignmentsRequest::Topic& wanted, const View& view,
    Requests& requests) {
  const std::vector<wire::BrokerInfo> brokers = known_brokers(view, requests);
  std::size_t size = znode_size(wanted.name, view, requests);
  const auto order = [&](const TopicPartition& name,
                         const std::optional<BrokerIds>& replicas) -> Verdict {
    const PartitionState* state = find_partition(view, name);
    if (state == nullptr) return no_such_partition();
    auto target = choose_target(replicas, *state, requests.reassignments.contains(name), brokers);
    if (!target) return target.error();
    const std::size_t growth = znode_growth(*state, *target);
    if (replicas && growth > 0 && size + growth > znode::max_assignment_size) {
      return Refusal{ErrorCode::policy_violation,
                     "The topic's znode has no room. Move fewer of its partitions at a time."};
    }
    size += growth;
    requests.reassignments[name] = std::move(*target);
    requests.focus.partitions.insert(name);
    return std::nullopt;
  };
  std::vector<Verdict> verdicts;
  for (const auto& [index, replicas] : wanted.partitions) {
    verdicts.push_back(order({wanted.name, index}, replicas));
  }
  return verdicts;
}

Verdict order_election(const TopicPartition& partition, ElectionType type, const View& view,
                       Requests& requests) {
  const PartitionState* state = find_partition(view, partition);
  if (state == nullptr) return no_such_partition();
  if (is_led_as_wanted(*state, type)) {
    return Refusal{ErrorCode::election_not_needed, "The partition needs no such election."};
  }
  (type == ElectionType::unclean ? requests.unclean_elections : requests.preferred_elections)
      .insert(partition);
  requests.focus.partitions.insert(partition);
  return std::nullopt;
}

Verdict election_result(const TopicPartition& partition, ElectionType type, const View& view) {
  const PartitionState* state = find_partition(view, partition);
  if (state == nullptr) return no_such_partition();
  if (is_led_as_wanted(*state, type)) return std::nullopt;
  if (type == ElectionType::unclean) {
    return Refusal{ErrorCode::eligible_leaders_not_available, "No replica can lead now."};
  }
  return Refusal{ErrorCode::preferred_leader_not_available,
                 fmt::format("Broker {} is not in sync.", state->replicas.front())};
}

Verdict order_broker_config(const wire::IncrementalAlterConfigsRequest::Resource& wanted,
                            bool replace, bool validate_only, const View& view,
                            Requests& requests) {
  const auto broker = broker_of_resource(wanted.resource_name);
  if (!broker) return broker.error();
  Properties latest;
  for (const auto* configs : {&view.broker_configs, &std::as_const(requests).broker_configs}) {
    if (configs->contains(*broker)) latest = configs->at(*broker);
  }
  auto config = edit_config(replace ? Properties() : latest, wanted.configs, {});
  if (!config) return config.error();
  if (auto refusal = check_broker_config(*config)) return refusal;
  // Tools remove throttles without looking whether they are there, which needs no write.
  if (!validate_only && *config != latest) requests.broker_configs[*broker] = std::move(*config);
  return std::nullopt;
}

}  // namespace faultline::controller
