#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/runtime/events.hpp"
#include "scenarios/checks/agenda.hpp"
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
  /// Whether a process that still runs has it open.
  bool open = false;
  Duration appended_at{};
};

/// Mirrors every replica. A digest of each batch is kept once, as its leader appended it; a
/// replica is then only a Lineage of those.
class ReplicaLogs {
 public:
  ReplicaLogs(const Catalog& catalog, const Agenda& agenda)
      : catalog_(catalog), agenda_(agenda), partitions_(catalog.partition_count()) {}

  /// Makes room for what the catalog has gained.
  void grow() { partitions_.resize(catalog_.partition_count()); }

  void observe(const Event& event, Duration now);
  void broker_exited(BrokerId broker);

  /// Null if the broker has never had a log of the partition.
  const ReplicaLog* find(PartitionIndex partition, BrokerId broker) const;
  const std::vector<ReplicaLog>& all(PartitionIndex partition) const {
    return partitions_[partition].replicas;
  }
  /// When a follower last copied anything but groups' commits, which never cease.
  Duration last_copy_at() const { return last_copy_at_; }
  /// That any replica has had.
  Offset highest_start(PartitionIndex partition) const {
    return partitions_[partition].highest_start;
  }
  /// The age of the last record that a follower held when it copied what compaction had left of the
  /// next ones, at its highest. None if that never happened.
  std::optional<Duration> longest_lag_behind_compaction(PartitionIndex partition) const {
    return partitions_[partition].lag_behind_compaction;
  }
  /// Whether `log` has a transactional batch that no marker follows.
  bool has_open_transaction(PartitionIndex partition, const Lineage& log) const;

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
    std::int32_t records = 0;
  };

  /// A producer's first batch of a transaction, or its marker.
  struct Turn {
    Offset offset;
    bool opens = false;
  };

  /// The batches that one leader appended in one epoch, each right after the last.
  struct Stint {
    BrokerId leader;
    LeaderEpoch epoch;
    Offset first;
    /// How far a leader's high watermark has come through it.
    Offset committed_end;
    std::vector<Batch> batches;
    std::map<ProducerId, std::vector<Turn>> turns;

    void note_turn(const event::Appended& appended);
    const Batch* batch_at(Offset offset) const;
  };

  struct Partition {
    std::vector<Stint> stints;
    std::vector<ReplicaLog> replicas;
    Offset highest_start{0};
    /// How far any replica has compacted.
    Offset compacted_end{0};
    std::optional<Duration> lag_behind_compaction;

    ReplicaLog& replica(BrokerId broker);
    void append(const event::Appended& appended, bool compacts, Duration now);
    Duration written_at(const Lineage& log, Offset offset) const;
    StintId record_write(const event::Appended& appended, const Batch& batch);
    /// With `thinned`, of a committed batch that compaction has taken records from, or given a
    /// horizon.
    StintId trace_copy(const event::Appended& appended, const Batch& batch, bool thinned) const;
    void move_high_watermark(const event::HighWatermarkMoved& moved);
  };

  bool compacts(const TopicPartition& partition) const;

  const Catalog& catalog_;
  const Agenda& agenda_;
  std::vector<Partition> partitions_;
  Duration last_copy_at_{};
};

}  // namespace faultline::scenario
