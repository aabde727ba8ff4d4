#include "core/transaction/transaction.hpp"

#include <algorithm>

#include "core/runtime/assert.hpp"

namespace faultline::transaction {

using State = TransactionState;
using wire::ErrorCode;

namespace {

/// No producer is given it, so that there is always an epoch left to fence with.
constexpr ProducerEpoch last_epoch(INT16_MAX);

}  // namespace

std::string_view name(State state) {
  switch (state) {
    case State::ongoing: return "Ongoing";
    case State::prepare_commit: return "PrepareCommit";
    case State::prepare_abort: return "PrepareAbort";
    case State::complete_commit: return "CompleteCommit";
    case State::complete_abort: return "CompleteAbort";
    case State::empty: break;
  }
  return "Empty";
}

void Transaction::stored() {
  FAULTLINE_ASSERT(changing_, "an outcome for a transaction that proposed nothing");
  changing_ = false;
  status_ = std::move(proposal_);
}

Status& Transaction::propose(State state, WallTime now) {
  changing_ = true;
  Status& next = proposal_.emplace(status_.value_or(Status()));
  next.state = state;
  next.update_time = now;
  return next;
}

bool Transaction::needs_producer_id() const {
  return !status_ || status_->producer.epoch.value >= last_epoch.value - 1;
}

ErrorCode Transaction::initialize(std::optional<Identity> caller, wire::Millis timeout,
                                  ProducerId fresh, WallTime now) {
  if (changing_) return ErrorCode::concurrent_transactions;
  if (status_) {
    if (caller && caller == status_->bumped_from) return ErrorCode::none;
    if (caller && caller != status_->producer) return ErrorCode::producer_fenced;
    if (status_->state == State::ongoing) {
      abort_and_fence(now);
      if (defect_ == Defect::unfenced_predecessor) proposal_->producer = status_->producer;
    }
    if (changing_ || is_prepared(status_->state)) return ErrorCode::concurrent_transactions;
  }
  if (needs_producer_id() && !fresh.valid()) return ErrorCode::coordinator_load_in_progress;

  Status& next = propose(State::empty, now);
  next.producer = needs_producer_id() ? Identity{fresh, ProducerEpoch(0)}
                                      : Identity{next.producer.id, next.producer.epoch.next()};
  next.timeout = timeout;
  next.start_time = wire::no_timestamp;
  next.bumped_from = caller;
  return ErrorCode::none;
}

void Transaction::abort_and_fence(WallTime now) {
  Status& next = propose(State::prepare_abort, now);
  next.bumped_from.reset();
  // The markers carry the new epoch, and so shut the producer out of its partitions.
  if (next.producer.epoch < last_epoch) next.producer.epoch = next.producer.epoch.next();
}

ErrorCode Transaction::identify(Identity caller) const {
  if (!status_ || caller.id != status_->producer.id) return ErrorCode::invalid_producer_id_mapping;
  const bool current = caller.epoch == status_->producer.epoch && caller.epoch != last_epoch;
  return current ? ErrorCode::none : ErrorCode::producer_fenced;
}

ErrorCode Transaction::add(Identity caller, std::span<const TopicPartition> partitions,
                           WallTime now) {
  if (const ErrorCode error = identify(caller); error != ErrorCode::none) return error;
  if (changing_ || is_prepared(status_->state)) return ErrorCode::concurrent_transactions;
  const bool begins = status_->state != State::ongoing;
  if (!begins && std::ranges::includes(status_->partitions, partitions)) return ErrorCode::none;

  Status& next = propose(State::ongoing, now);
  if (begins) next.start_time = now;
  next.partitions.clear();
  std::ranges::set_union(status_->partitions, partitions, std::back_inserter(next.partitions));
  return ErrorCode::none;
}

ErrorCode Transaction::end(Identity caller, bool commit, WallTime now) {
  if (const ErrorCode error = identify(caller); error != ErrorCode::none) return error;
  const State prepared = commit ? State::prepare_commit : State::prepare_abort;
  const State complete = commit ? State::complete_commit : State::complete_abort;
  if (changing_ || status_->state == prepared) return ErrorCode::concurrent_transactions;
  if (status_->state == State::ongoing) {
    propose(prepared, now);
  } else if (status_->state == complete) {
    // Storing it again proves that this is still the coordinator. A deposed one would take the end
    // of a later transaction for a retry, and report a commit that has not happened.
    propose(complete, now);
  } else {
    return ErrorCode::invalid_txn_state;
  }
  return ErrorCode::none;
}

ErrorCode Transaction::confirm(Identity caller, const TopicPartition& partition) const {
  if (const ErrorCode error = identify(caller); error != ErrorCode::none) return error;
  if (is_prepared(status_->state)) return ErrorCode::concurrent_transactions;
  const bool added = std::ranges::binary_search(status_->partitions, partition);
  return added && status_->state == State::ongoing ? ErrorCode::none : ErrorCode::invalid_txn_state;
}

void Transaction::move_on(WallTime now) {
  FAULTLINE_ASSERT(status_ && !changing_, "a transaction cannot move on");
  if (status_->state == State::ongoing) return abort_and_fence(now);
  if (is_prepared(status_->state)) {
    const bool commit = status_->state == State::prepare_commit;
    return propose(commit ? State::complete_commit : State::complete_abort, now).partitions.clear();
  }
  changing_ = true;
  proposal_.reset();
}

}  // namespace faultline::transaction
