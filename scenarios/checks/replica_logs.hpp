#pragma once

#include <vector>

#include "core/runtime/events.hpp"
#include "scenarios/checks/catalog.hpp"
#include "scenarios/checks/lineage.hpp"

namespace faultline::scenario {

/// One broker's log of one partition, as its events tell it.
struct ReplicaLog {
  BrokerId broker;
  Lineage content;
  Offset start{0};
  Offset high_watermark{0};
  /// Whether it has taken the lead since it was opened, in a process that still runs.
  bool has_led = false;
  Duration appended_at{};
};

/// Mirrors every replica. A digest of each batch is kept once, as its leader appended it; a
/// replica is then only a Lineage of those.
class ReplicaLogs {
 public:
  explicit ReplicaLogs(const Catalog& catalog)
      : catalog_(catalog), partitions_(catalog.partition_count()) {}

  void observe(const Event& event, Duration now);
  void broker_exited(BrokerId broker);

  /// Null if the broker has never had a log of the partition.
  const ReplicaLog* find(PartitionIndex partition, BrokerId broker) const;

  /// When a leader appended what `log` holds at `offset`. 0 if that is not known.
  Duration written_at(PartitionIndex partition, const Lineage& log, Offset offset) const;

  /// Whether a leader's high watermark passed the record that was appended at `offset` between
  /// `from` and `to`. If several leaders appended there in that time, it has to hold for all.
  bool high_watermark_passed(PartitionIndex partition, Offset offset, Duration from,
                             Duration to) const;

 private:
  struct Batch {
    Offset end;
    std::uint64_t digest = 0;
    Duration at{};
  };

  /// The batches that one leader appended in one epoch, each right after the last.
  struct Stint {
    BrokerId leader;
    LeaderEpoch epoch;
    Offset first;
    /// How far a leader's high watermark has come through it.
    Offset committed_end;
    std::vector<Batch> batches;

    const Batch* batch_at(Offset offset) const;
  };

  struct Partition {
    std::vector<Stint> stints;
    std::vector<ReplicaLog> replicas;

    ReplicaLog& replica(BrokerId broker);
    void append(const event::Appended& appended, Duration now);
    StintId record_write(const event::Appended& appended, const Batch& batch);
    StintId trace_copy(const event::Appended& appended, const Batch& batch) const;
    void move_high_watermark(const event::HighWatermarkMoved& moved);
  };

  const Catalog& catalog_;
  std::vector<Partition> partitions_;
};

}  // namespace faultline::scenario
