#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/error_code.hpp"
#include "core/wire/record_reader.hpp"

namespace faultline::client {

/// The next offset to read, and the leader epoch of the record before it, if that is known.
struct Position {
  Offset offset;
  LeaderEpoch epoch;

  bool operator==(const Position&) const = default;
};

struct PartitionPosition {
  TopicPartition partition;
  Position position;

  bool operator==(const PartitionPosition&) const = default;
};

/// What a request names to speak for a member. The default is nobody.
struct MemberIdentity {
  std::string member_id;
  std::optional<std::string> instance_id;
  Generation generation;

  bool operator==(const MemberIdentity&) const = default;
};

/// What a producer needs to commit a consumer's offsets in a transaction. The group refuses them
/// if it has moved on without that member.
struct GroupMetadata {
  std::string group_id;
  MemberIdentity member;
};

/// One partition's share of a poll, in the order of the log and never empty.
struct PartitionRecords {
  const TopicPartition& partition;
  std::span<const wire::Record> records;
};

/// Views into the consumer, which last until the next poll() or close().
using ConsumerRecords = std::span<const PartitionRecords>;

/// What the Java client throws from poll(). Unlike there, each occurrence is reported only once.
struct ConsumerError {
  enum class Kind {
    no_offset,            ///< nothing committed, and no reset policy; the partition awaits a seek
    offset_out_of_range,  ///< no reset policy; the partition awaits a seek
    log_truncation,       ///< no reset policy; the partition awaits a seek
    corrupt_record,       ///< the batch is fetched again after a pause
    fetch_refused,        ///< by an error that is not retriable; tried again after a pause
    group_refused,        ///< fenced, or refused for its settings: the consumer stays out for good
  };

  Kind kind;
  wire::ErrorCode code = wire::ErrorCode::none;
  std::optional<TopicPartition> partition;
  std::string message;
};

/// Why the consumer itself set a position.
enum class PositionCause {
  committed,     ///< the group's committed offset
  no_commit,     ///< there was none, so auto.offset.reset chose
  out_of_range,  ///< the leader refused the position, so auto.offset.reset chose
  truncation,    ///< the leader's log diverges from what was read, at the new position
  seek,          ///< seek_to_beginning() or seek_to_end() has found its offset
};

/// Hears what a consumer does. No call may poll, close or destroy the consumer.
class ConsumerListener {
 public:
  virtual ~ConsumerListener() = default;

  // Java's rebalance listener. These three come only while a poll waits, or from close().

  /// Ends every rebalance, with the partitions that it added, which may be none. All that the
  /// consumer now owns is in assignment(). It may seek.
  virtual void on_assigned(std::span<const TopicPartition> /*added*/) {}
  /// The partitions are still the consumer's, and a commit made now ends before they are given up.
  virtual void on_revoked(std::span<const TopicPartition> /*partitions*/) {}
  /// The group has moved on without this member, so others may own the partitions already.
  virtual void on_lost(std::span<const TopicPartition> /*partitions*/) {}

  /// Comes before any record from the new position.
  virtual void on_positioned(const TopicPartition& /*partition*/, Offset /*offset*/,
                             PositionCause /*cause*/) {}
  /// The position has moved over markers, aborted records or what compaction removed, and no record
  /// follows them yet. The records before them are in an earlier poll, or the one about to answer.
  virtual void on_passed(const TopicPartition& /*partition*/, Offset /*position*/) {}

  /// An OffsetCommit is about to leave, automatic or not. Only one is out at a time, and a retry is
  /// a new one.
  virtual void on_commit_sent(std::span<const PartitionPosition> /*offsets*/) {}
  /// The coordinator has stored this one of the offsets last sent.
  virtual void on_committed(const PartitionPosition& /*offset*/) {}
};

}  // namespace faultline::client
