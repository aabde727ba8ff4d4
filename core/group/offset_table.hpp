#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/group/records.hpp"

namespace faultline::group {

class Group;

/// One group's committed offsets. It is told of the journal's records in their order.
///
/// A commit that failed is not served, but may be in the log all the same. Its partition is
/// remembered, so that deleting the group's offsets leaves nothing for a later load to find.
///
/// An offset in a transaction is staged until the marker. Of two offsets for one partition, the one
/// whose record is later in the log wins, whatever the order of their markers: that is the one that
/// compaction keeps.
class OffsetTable {
 public:
  /// A commit is about to be written, in the transaction of `producer` if that is valid.
  void begin_commit(const TopicPartition& partition, ProducerId producer);
  /// With no value, the commit failed.
  void end_commit(const TopicPartition& partition, ProducerId producer,
                  std::optional<CommittedOffset> value);
  /// Takes a record that was read from the log, or a tombstone that has reached it.
  void apply(const TopicPartition& partition, std::optional<CommittedOffset> value);
  /// The same, for an offset in a transaction.
  void stage(const TopicPartition& partition, ProducerId producer, CommittedOffset value);
  void end_transaction(ProducerId producer, bool committed);

  /// Whether a transaction that has not ended has an offset for it, or is writing one.
  bool undecided(const TopicPartition& partition) const;
  const CommittedOffset* find(const TopicPartition& partition) const;
  /// Every partition for which the log may hold an offset, sorted.
  std::vector<TopicPartition> partitions() const;
  std::size_t size() const { return slots_.size(); }

  /// The partitions whose offsets are due to go, by the rules of KIP-211 and KIP-496. `state_time`
  /// is when the group was last stored.
  std::vector<TopicPartition> expired(const Group& group, WallTime state_time, Duration retention,
                                      WallTime now) const;

 private:
  struct Staged {
    ProducerId producer;
    /// None once a later record has taken effect.
    std::optional<CommittedOffset> value;
  };

  struct Slot {
    std::optional<CommittedOffset> value;
    /// In the order of the log, and one for each producer.
    std::vector<Staged> staged;
    int commits_in_flight = 0;
    int of_those_in_transactions = 0;
  };

  std::map<TopicPartition, Slot> slots_;
  /// Where each open transaction has staged offsets, so that its marker need not visit the rest.
  std::map<ProducerId, std::set<TopicPartition>> staged_by_;
};

}  // namespace faultline::group
