#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "core/client/consumer/consumer.hpp"
#include "scenarios/workload/transactor.hpp"

namespace faultline::scenario {

/// The writing half of a pipeline's worker. For each record of a poll it writes one with the same
/// key. It does so in rounds, and exactly once, a round's records and offsets are one transaction.
/// Rounds start small, grow while they succeed and shrink when one fails, so that no backlog is too
/// large to get through within the time-outs.
class Forwarder {
 public:
  /// `on_progress` hears that it may have become ready().
  Forwarder(Runtime& runtime, const GroupSpec& spec, const Launch& launch, History& history,
            ConsumerLife reader, client::Consumer& consumer, std::function<void()> on_progress);

  bool ready() const;

  /// `done` hears whether the consumer's positions are now the caller's to commit. If some records
  /// could not be written, the consumer has been set back to read them again.
  void forward(client::ConsumerRecords polled, std::function<void(bool)> done);

 private:
  struct Input {
    /// The consumer keeps it until the next poll.
    const TopicPartition* partition;
    Offset offset;
    RecordId id;
    KeyNumber key;
  };

  void on_writer_progress();
  void begin_round();
  void write();
  void commit();
  void end_round(bool written);
  void rewind();
  void finish(bool written);

  Runtime& runtime_;
  const GroupSpec& spec_;
  History& history_;
  ConsumerLife reader_;
  client::Consumer& consumer_;
  std::function<void()> on_progress_;
  RecordWriter writer_;
  std::optional<Transactor> transactor_;

  std::size_t largest_round_ = 8;

  // Of the poll in hand.
  /// What no round has got through yet. The present one is the first `round_` of them.
  std::deque<Input> inputs_;
  std::size_t round_ = 0;
  std::size_t written_ = 0;
  bool writing_ = false;
  std::int64_t failures_before_ = 0;
  /// When the next poll is due.
  Instant rest_until_;
  std::function<void(bool)> done_;
  Handle step_;
};

}  // namespace faultline::scenario
