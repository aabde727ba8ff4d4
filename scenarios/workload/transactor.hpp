#pragma once

#include <functional>
#include <vector>

#include "scenarios/workload/record_writer.hpp"

namespace faultline::scenario {

/// Takes a writer through its transactions as a careful application would, and tells the history.
/// It repeats a call that timed out, aborts a transaction that cannot commit, and ends the process
/// once the producer is fenced.
class Transactor {
 public:
  /// What a member has read to make the transaction's records.
  struct Consumed {
    ConsumerLife consumer;
    client::GroupMetadata group;
    std::vector<client::PartitionPosition> offsets;
  };
  /// Hears whether the transaction committed.
  using Ended = std::function<void(bool)>;

  /// `on_ready` runs once it can begin its first transaction.
  Transactor(Runtime& runtime, RecordWriter& writer, History& history,
             std::function<void()> on_ready);

  /// Between two transactions.
  bool can_begin() const { return phase_ == Phase::between; }
  /// From begin() until the transaction is told to end.
  bool open() const { return phase_ == Phase::open; }
  bool initializing() const { return phase_ == Phase::initializing; }
  /// The open transaction can no longer commit.
  bool spoiled() const;

  /// False if the process is ending.
  bool begin();
  void commit(Ended ended);
  void commit(Consumed consumed, Ended ended);
  /// Waits for its records to be written, so that readers have them to pass over.
  void abort_on_purpose(Ended ended);

 private:
  enum class Phase : std::uint8_t { initializing, between, open, ending };
  using Call = std::function<Handle(Callback<wire::ErrorCode>)>;

  void attempt(const Call& call, const std::function<void()>& then);
  void ask_to_commit();
  void abort();
  void finish(bool committed);
  void give_up(wire::ErrorCode error);

  Runtime& runtime_;
  RecordWriter& writer_;
  client::Producer& producer_;
  History& history_;
  Phase phase_ = Phase::initializing;
  std::int64_t failures_before_ = 0;
  Ended ended_;
  Handle step_;
};

}  // namespace faultline::scenario
