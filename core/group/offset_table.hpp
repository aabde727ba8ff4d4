#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/group/records.hpp"

namespace faultline::group {

class Group;

/// One group's committed offsets. It is told of the journal's records in their order.
///
/// A commit that failed is not served, but may be in the log all the same. Its partition is
/// remembered, so that deleting the group's offsets leaves nothing for a later load to find.
class OffsetTable {
 public:
  void begin_commit(const TopicPartition& partition) { ++slots_[partition].commits_in_flight; }
  /// With no value, the commit failed.
  void end_commit(const TopicPartition& partition, std::optional<CommittedOffset> value);
  /// Takes a record that was read from the log, or a tombstone that has reached it.
  void apply(const TopicPartition& partition, std::optional<CommittedOffset> value);

  const CommittedOffset* find(const TopicPartition& partition) const;
  /// Every partition for which the log may hold an offset, sorted.
  std::vector<TopicPartition> partitions() const;
  std::size_t size() const { return slots_.size(); }

  /// The partitions whose offsets are due to go, by the rules of KIP-211 and KIP-496. `state_time`
  /// is when the group was last stored.
  std::vector<TopicPartition> expired(const Group& group, WallTime state_time, Duration retention,
                                      WallTime now) const;

 private:
  struct Slot {
    std::optional<CommittedOffset> value;
    int commits_in_flight = 0;
  };

  std::map<TopicPartition, Slot> slots_;
};

}  // namespace faultline::group
