#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/runtime/defect.hpp"
#include "core/transaction/records.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::transaction {

/// As Kafka spells it: "PrepareCommit".
std::string_view name(TransactionState state);

/// Whether the outcome is decided, and its markers are still to be written.
constexpr bool is_prepared(TransactionState state) {
  return state == TransactionState::prepare_commit || state == TransactionState::prepare_abort;
}

/// One transactional id: requests and time in, records out.
///
///     empty -> ongoing -> prepare_commit -> complete_commit -> ongoing ...
///                      -> prepare_abort  -> complete_abort
///
/// A call changes nothing by itself. It may propose a change, and then its answer holds only once
/// the shell has written proposal() and called stored(). Until then, other changes are refused with
/// CONCURRENT_TRANSACTIONS.
class Transaction {
 public:
  explicit Transaction(std::optional<Status> loaded = {}, Defect defect = Defect::none)
      : defect_(defect), status_(std::move(loaded)) {}

  /// None for an id that is not in use.
  const std::optional<Status>& status() const { return status_; }
  bool changing() const { return changing_; }
  /// While it is changing. None is a tombstone.
  const std::optional<Status>& proposal() const { return proposal_; }
  void stored();
  /// For a proposal that is surely not in the log.
  void withdraw() { changing_ = false; }

  /// Whether initialize() would use its `fresh` id.
  bool needs_producer_id() const;
  /// InitProducerId, from a new instance or from `caller`, which wants a new epoch. After success
  /// the answer is the producer in status().
  wire::ErrorCode initialize(std::optional<Identity> caller, wire::Millis timeout, ProducerId fresh,
                             WallTime now);
  /// `partitions` are sorted, and each is there once.
  wire::ErrorCode add(Identity caller, std::span<const TopicPartition> partitions, WallTime now);
  wire::ErrorCode end(Identity caller, bool commit, WallTime now);
  /// Whether `caller` may write to `partition`, since a marker is sure to follow.
  wire::ErrorCode confirm(Identity caller, const TopicPartition& partition) const;

  /// Proposes the step that no request takes: aborting an open transaction that has timed out,
  /// completing a prepared one whose markers are written, or else forgetting the id. Only for an id
  /// that is in use, and not changing.
  void move_on(WallTime now);

 private:
  wire::ErrorCode identify(Identity caller) const;
  /// Starts from what is stored.
  Status& propose(TransactionState state, WallTime now);
  void abort_and_fence(WallTime now);

  Defect defect_;
  std::optional<Status> status_;
  bool changing_ = false;
  std::optional<Status> proposal_;
};

}  // namespace faultline::transaction
