#include <map>

#include "scenarios/checks/checks.hpp"

namespace faultline::scenario {
namespace {

/// Builds each partition's committed log from what its leaders' high watermarks pass, and holds
/// every replica to it. Where the contract allows a loss, the differences that follow are lawful:
/// what clients lose by them is for the other checks to report.
class Replicas final : public Check {
 public:
  Replicas(const Evidence& evidence, Findings& findings)
      : evidence_(evidence), findings_(findings), records_(evidence.catalog.partition_count()) {}

  void grow() override { records_.resize(evidence_.catalog.partition_count()); }

  void observe(const Event& event) override {
    const auto with_partition = [&](const auto& news, auto judge) {
      if (const auto index = evidence_.catalog.find(news.partition)) (this->*judge)(*index, news);
    };
    event.match(
        [&](const event::HighWatermarkMoved& e) { with_partition(e, &Replicas::judge_watermark); },
        [&](const event::LeadershipTaken& e) { with_partition(e, &Replicas::judge_new_leader); },
        [&](const event::Appended& e) { with_partition(e, &Replicas::judge_append); },
        [&](const event::LogStartMoved& e) { with_partition(e, &Replicas::judge_start); });
  }

  /// A follower's watermark trails its leader's, so the last records have not been compared yet.
  void finish() override {
    for (PartitionIndex partition = 0; partition < records_.size(); ++partition) {
      const Lineage& committed = records_[partition].committed;
      for (const BrokerId member : evidence_.cluster.partition(partition).isr) {
        const ReplicaLog* log = evidence_.replicas.find(partition, member);
        if (log) compare(partition, *log, committed.end());
      }
    }
  }

 private:
  struct CommitRecord {
    Lineage committed;
    /// The newest epoch that has led with all of `committed`.
    LeaderEpoch epoch;
    /// The epoch that last cut `committed`. Older leaders are on a branch of their own.
    LeaderEpoch cut_by;
    std::map<LeaderEpoch, BrokerId> leaders;
  };

  void judge_append(PartitionIndex partition, const event::Appended& appended) {
    if (appended.as_leader) claim_epoch(partition, appended.epoch, appended.broker);
  }

  void claim_epoch(PartitionIndex partition, LeaderEpoch epoch, BrokerId broker) {
    const BrokerId first = records_[partition].leaders.try_emplace(epoch, broker).first->second;
    if (first == broker) return;
    report(partition, "two leaders",
           fmt::format("{} and {} both led {} in epoch {}", broker_node(first), broker_node(broker),
                       evidence_.catalog.name(partition), epoch));
  }

  void judge_new_leader(PartitionIndex partition, const event::LeadershipTaken& taken) {
    claim_epoch(partition, taken.epoch, taken.broker);
    CommitRecord& record = records_[partition];
    // A broker that hears late of an epoch that is over is not expected to have what came since.
    if (taken.epoch < record.epoch) return;
    record.epoch = taken.epoch;

    const ReplicaLog& log = *evidence_.replicas.find(partition, taken.broker);
    const Offset end = record.committed.end();
    const Offset kept = log.content.first_difference(record.committed, log.start, end)
                            .value_or(std::min(log.content.end(), end));
    if (kept == end) return;
    if (!allowed_to_lose(partition, record.committed, end - 1)) {
      report(partition, "incomplete leader",
             fmt::format("{} leads {} in epoch {} without committed offsets {}..{}",
                         broker_node(taken.broker), taken.partition, taken.epoch, kept, end - 1));
    }
    record.committed.resize(kept);
    record.cut_by = taken.epoch;
  }

  void judge_watermark(PartitionIndex partition, const event::HighWatermarkMoved& moved) {
    CommitRecord& record = records_[partition];
    if (moved.epoch < record.cut_by) return;
    const ReplicaLog& log = *evidence_.replicas.find(partition, moved.broker);
    if (!compare(partition, log, moved.high_watermark) || !moved.as_leader) return;
    record.committed.extend_from(log.content, std::min(moved.high_watermark, log.content.end()));
    record.epoch = std::max(record.epoch, moved.epoch);
  }

  /// Whether `log` agrees with the committed log below `end`.
  bool compare(PartitionIndex partition, const ReplicaLog& log, Offset end) {
    const Lineage& committed = records_[partition].committed;
    const auto offset = log.content.first_difference(committed, log.start, end);
    if (!offset) return true;
    if (!allowed_to_lose(partition, log.content, *offset) &&
        !allowed_to_lose(partition, committed, *offset)) {
      report(partition, "diverged",
             fmt::format("{} differs from the committed log of {} at offset {}, below the high "
                         "watermark",
                         broker_node(log.broker), evidence_.catalog.name(partition), *offset));
    }
    return false;
  }

  void judge_start(PartitionIndex partition, const event::LogStartMoved& moved) {
    // A follower takes its start from its leader, so it is the partition's watermark that counts.
    const Offset high_watermark = records_[partition].committed.end();
    if (moved.start <= high_watermark || evidence_.contract.on_committed_loss(partition)) return;
    report(partition, "start above watermark",
           fmt::format("{} starts {} at offset {}, above the high watermark of {}",
                       broker_node(moved.broker), moved.partition, moved.start, high_watermark));
  }

  bool allowed_to_lose(PartitionIndex partition, const Lineage& log, Offset offset) const {
    const Duration written = evidence_.replicas.written_at(partition, log, offset);
    return evidence_.contract.on_committed_loss(partition, written).has_value();
  }

  void report(PartitionIndex partition, std::string_view clause, std::string message) {
    findings_.report({.check = CheckName::replicas,
                      .clause = clause,
                      .message = std::move(message),
                      .partition = evidence_.catalog.name(partition)});
  }

  const Evidence& evidence_;
  Findings& findings_;
  /// By partition.
  std::vector<CommitRecord> records_;
};

}  // namespace

std::unique_ptr<Check> check_replicas(const Evidence& evidence, Findings& findings) {
  return std::make_unique<Replicas>(evidence, findings);
}

}  // namespace faultline::scenario
