#include "scenarios/checks/liveness.hpp"
#include "scenarios/checks/patience.hpp"
#include "scenarios/checks/wording.hpp"

// What Liveness says of each thing that stands in the way, and whom it blames.

namespace faultline::scenario {

void Liveness::report_server(const std::string& node) {
  const std::string& reason = stopped_.at(node);
  Finding finding{.check = CheckName::liveness,
                  .clause = "server down",
                  .message = fmt::format("{} is not running, though no fault keeps it down{}{}",
                                         node, reason.empty() ? "" : ": ", reason),
                  .excuse = rule_on_slow_repair(evidence_.scenario)};
  if (Ruling ruling = rule_on_halt(reason)) finding.excuse = std::move(ruling);
  findings_.report(std::move(finding));
}

void Liveness::report_operation(const Operation& operation) {
  findings_.report({.check = CheckName::liveness,
                    .clause = "operation unfinished",
                    .message = fmt::format("the {} has not ended", to_string(operation)),
                    .excuse = rule_on_slow_operations(
                        evidence_.scenario, evidence_.replicas.last_copy_at(), evidence_.now())});
}

void Liveness::report_producer(const ProducerEntry& producer) {
  Finding finding{.check = CheckName::liveness,
                  .excuse = rule_on_open_sends(evidence_.scenario, *producer.spec)};
  if (producer.open_sends > 0) {
    finding.clause = "open sends";
    finding.message = fmt::format("{} still waits for the answer to {}", producer.name,
                                  count_of(producer.open_sends, "send"));
  } else {
    finding.clause = "transaction unfinished";
    finding.message = fmt::format(
        "{} still waits {}", producer.name,
        producer.initializing ? "for its producer id" : "for the end of its transaction");
  }
  const GroupSpec* group = evidence_.scenario.find_group(producer.spec->name);
  if (!finding.excuse && group != nullptr && group->output) {
    const Duration advanced_at =
        evidence_.ledger.group_advanced_at[group - evidence_.scenario.groups.data()];
    finding.excuse = rule_on_slow_group(evidence_.scenario, *group, advanced_at, evidence_.now());
  }
  if (!finding.excuse && producer.spec->transactional()) {
    finding.excuse = evidence_.contract.on_transactions(*producer.spec);
  }
  findings_.report(std::move(finding));
}

bool Liveness::may_be_a_guests(PartitionIndex partition, Offset offset) const {
  const RecordId id = evidence_.ledger.final_logs[partition]->at(offset);
  return id.valid() ? evidence_.ledger.producer_of(id).guest : evidence_.scenario.has_guests();
}

void Liveness::report_hanging(PartitionIndex partition) {
  const Offset from = evidence_.ledger.final_logs[partition]->open_from;
  const Duration written =
      evidence_.replicas.written_at(partition, prospects_.served_log(partition)->content, from);
  if (may_be_a_guests(partition, from) &&
      evidence_.now() - written < longest_transaction(evidence_.scenario.cluster.broker)) {
    return;
  }
  const TopicPartition& name = evidence_.catalog.name(partition);
  Ruling excuse = evidence_.contract.on_committed_loss(partition, written);
  if (!excuse) excuse = evidence_.contract.on_transactions();
  if (!excuse) excuse = rule_on_open_transaction(evidence_.scenario, written, evidence_.now());
  findings_.report({.check = CheckName::transactions,
                    .clause = "hanging",
                    .message = fmt::format("a transaction has been open in {} since offset {}, and "
                                           "read_committed cannot get past it",
                                           name, from),
                    .partition = name,
                    .excuse = std::move(excuse),
                    .at = written,
                    .moments = {{written, fmt::format("offset {} is written", from)}}});
}

void Liveness::report_obstacle(PartitionIndex partition, Obstacle obstacle) {
  const TopicPartition& name = evidence_.catalog.name(partition);
  const std::string broker = broker_node(obstacle.broker);
  const ReplicaLog* log = evidence_.replicas.find(partition, obstacle.broker);
  Finding finding{.check = CheckName::liveness,
                  .partition = name,
                  .excuse = rule_on_slow_repair(evidence_.scenario)};
  const auto say = [&](std::string_view clause, std::string message) {
    finding.clause = clause;
    finding.message = std::move(message);
  };
  switch (obstacle.trouble) {
    case Trouble::not_created: say("not created", fmt::format("{} was never created", name)); break;
    case Trouble::no_leader: say("no leader", fmt::format("{} has no leader", name)); break;
    case Trouble::leader_idle:
      say("leader idle", fmt::format("{} is the leader of {} but does not serve it", broker, name));
      break;
    case Trouble::out_of_sync:
      say("out of sync", fmt::format("{} has not rejoined the ISR of {}", broker, name));
      if (log) {
        finding.excuse =
            rule_on_slow_replica(evidence_.scenario, log->appended_at, evidence_.now());
      }
      break;
    case Trouble::stuck:
      say("stuck", fmt::format("the high watermark of {} is stuck at {}, and its log ends at {}",
                               name, log->high_watermark, log->content.end()));
      break;
    case Trouble::left_behind:
      say("log left behind", fmt::format("{} still has its log of {}", broker, name));
      break;
  }
  findings_.report(std::move(finding));
}

void Liveness::report_group(SubscriptionIndex subscription) {
  const PartitionIndex partition = evidence_.subscription(subscription).partition;
  const GroupSpec& group = evidence_.group_of(subscription);
  const Progress& progress = evidence_.ledger.progress[subscription];
  const TopicPartition& name = evidence_.catalog.name(partition);

  // A member that works through one partition's backlog leaves its others waiting.
  const Duration advanced_at =
      evidence_.ledger.group_advanced_at[evidence_.subscription(subscription).group];
  Finding finding{
      .check = CheckName::liveness,
      .partition = name,
      .excuse = rule_on_slow_group(evidence_.scenario, group, advanced_at, evidence_.now())};
  if (const ReplicaLog& log = *prospects_.served_log(partition); is_behind(subscription, log)) {
    finding.clause = "group behind";
    finding.message = fmt::format("group \"{}\" is at offset {} of {}, short of the end at {}",
                                  group.name, progress.frontier, name, log.high_watermark);
  } else {
    finding.clause = "no owner";
    finding.message =
        fmt::format("group \"{}\" has no working member that owns {}", group.name, name);
  }
  findings_.report(std::move(finding));
}

}  // namespace faultline::scenario
