#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/client/consumer/consumer_types.hpp"
#include "core/runtime/runtime.hpp"
#include "core/settings/consumer_settings.hpp"

namespace faultline::client {

/// Reads topics, alone or in a group, as the Java client does with the classic protocol.
///
/// The application is busy from the moment a poll answers until it polls again. Heartbeats and
/// fetches go on meanwhile, for up to max.poll.interval.ms; rebalances and automatic commits wait,
/// so an automatic commit covers only records that the application has finished with.
///
/// Destroying a consumer is a crash: it neither commits nor leaves its group.
class Consumer {
 public:
  using PollResult = Result<ConsumerRecords, ConsumerError>;

  /// `listener` has to outlive the consumer.
  Consumer(Runtime& runtime, ConsumerSettings settings, ConsumerListener& listener);
  Consumer(const Consumer&) = delete;
  ~Consumer();

  /// Has the group share out these topics. Needs a group.id, and excludes assign().
  void subscribe(std::vector<std::string> topics);
  /// Reads just these partitions, using the group, if there is one, only for its offsets.
  void assign(const std::vector<TopicPartition>& partitions);

  /// Answers as soon as there are records, with up to max.poll.records of them, or with none after
  /// `timeout`, which may be `forever`. One poll at a time; dropping the handle ends it.
  Handle poll(Duration timeout, Callback<PollResult> done);

  /// Sorted.
  std::vector<TopicPartition> assignment() const;
  /// None outside a group.
  Generation generation() const;
  /// Names the generation of the last assignment, even once the member has lost its place.
  GroupMetadata group_metadata() const;
  /// What the polls so far have reached, in the partitions that have a position.
  std::vector<PartitionPosition> positions() const;
  /// None for a partition that is not assigned, or whose position is still being looked up.
  std::optional<Position> position(const TopicPartition& partition) const;

  /// Each returns whether the partition is assigned, and does nothing if not.
  bool seek(const TopicPartition& partition, Position position);
  bool seek_to_beginning(const TopicPartition& partition);
  bool seek_to_end(const TopicPartition& partition);

  /// Java's commitSync: retries for up to default.api.timeout.ms, then gives REQUEST_TIMED_OUT.
  /// Commits take effect in the order of the calls, even if their handles are dropped.
  Handle commit(std::vector<PartitionPosition> offsets, Callback<wire::ErrorCode> done);
  /// Commits the positions that the polls so far have reached.
  Handle commit(Callback<wire::ErrorCode> done);

  /// Cancels a waiting poll, commits if that is automatic, revokes the partitions and, unless the
  /// member is static, leaves the group. Answers within `timeout`; then only destruction is left.
  Handle close(Duration timeout, Callback<> done);

 private:
  struct Parts;

  void advance();
  std::optional<PollResult> poll_result();
  void advance_close();

  std::unique_ptr<Parts> parts_;
  Callback<PollResult> poll_;
  Instant poll_deadline_;
  Callback<> closed_;
  /// Set from close() on.
  std::optional<Instant> close_deadline_;
  Handle close_answer_;
};

}  // namespace faultline::client
