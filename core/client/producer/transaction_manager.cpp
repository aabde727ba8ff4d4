#include "core/client/producer/transaction_manager.hpp"

namespace faultline::client {

using wire::ErrorCode;

TransactionManager::TransactionManager(Runtime& runtime, const ProducerSettings& settings,
                                       ClusterView& cluster, const Accumulator& accumulator,
                                       Sender& sender, std::function<void()> fail_records)
    : runtime_(runtime),
      settings_(settings),
      cluster_(cluster),
      accumulator_(accumulator),
      sender_(sender),
      fail_records_(std::move(fail_records)),
      coordinator_(runtime, settings, cluster,
                   {settings.transactional_id, wire::CoordinatorType::transaction},
                   [this] { wake(); }),
      call_timeout_(runtime.clock(),
                    [this] {
                      runtime_.probe("producer.transactional-call-times-out");
                      done_(ErrorCode::request_timed_out);
                    }),
      pause_(runtime.clock(), [this] { wake(); }) {}

Handle TransactionManager::init(Done done) {
  const bool in_turn = phase_ == Phase::uninitialized;
  if (in_turn) needs_epoch_ = true;
  return start(Call::init, in_turn, std::move(done));
}

ErrorCode TransactionManager::begin() {
  if (fatal_ != ErrorCode::none) return fatal_;
  if (phase_ != Phase::between || call_ != Call::none) return ErrorCode::invalid_txn_state;
  phase_ = Phase::open;
  last_of_epoch_ = runtime_.perturbed("producer.epoch-is-bumped");
  return ErrorCode::none;
}

Handle TransactionManager::send_offsets(std::vector<PartitionPosition> offsets, GroupMetadata group,
                                        Done done) {
  const bool in_turn = phase_ == Phase::open;
  if (in_turn && call_ == Call::none && !offsets.empty()) {
    offsets_ = {std::move(offsets), std::move(group)};
  }
  return start(Call::send_offsets, in_turn, std::move(done));
}

Handle TransactionManager::commit(Done done) {
  return start(Call::commit, phase_ == Phase::open, std::move(done));
}

Handle TransactionManager::abort(Done done) {
  // Offsets that cannot be sent must not keep the transaction from ending.
  if (call_ == Call::send_offsets && !done_.pending()) {
    call_ = Call::none;
    result_.reset();
  }
  return start(Call::abort, phase_ == Phase::open, std::move(done));
}

Handle TransactionManager::start(Call call, bool in_turn, Done done) {
  const bool again = call_ == call && !done_.pending();
  if (!again && (call_ != Call::none || !in_turn)) {
    return answer_soon(fatal_ != ErrorCode::none ? fatal_ : ErrorCode::invalid_txn_state,
                       std::move(done));
  }
  call_ = call;
  done_ = std::move(done);
  call_timeout_.start(settings_.max_block);
  wake();
  return done_.handle();
}

Handle TransactionManager::answer_soon(ErrorCode error, Done done) {
  return runtime_.clock().soon([error, done = std::move(done)]() mutable { done(error); });
}

Remedy TransactionManager::remedy() const {
  if (call_ != Call::none && !done_.pending()) return Remedy::call_again;
  if (fatal_ != ErrorCode::none) return Remedy::give_up;
  return spoiled_by_ != ErrorCode::none ? Remedy::abort : Remedy::none;
}

ErrorCode TransactionManager::check_send() const {
  if (fatal_ != ErrorCode::none) return fatal_;
  if (spoiled_by_ != ErrorCode::none) return spoiled_by_;
  const bool ending = call_ == Call::commit || call_ == Call::abort;
  return phase_ == Phase::open && !ending ? ErrorCode::none : ErrorCode::invalid_txn_state;
}

void TransactionManager::use(PartitionQueue& queue) {
  if (queue.enlistment() != PartitionQueue::Enlistment::none) return;
  queue.await_enlistment();
  to_enlist_.push_back(&queue);
  wake();
}

void TransactionManager::on_outcome(ErrorCode error) {
  // A leader that refuses the epoch may only have seen this transaction time out, or a successor
  // start. The coordinator has the last word, in its answer to the abort.
  if (error != ErrorCode::none) fail(error);
  if (call_ != Call::none && accumulator_.empty()) wake();
}

void TransactionManager::fail(ErrorCode error) {
  if (error == ErrorCode::producer_fenced || error == ErrorCode::invalid_producer_id_mapping ||
      error == ErrorCode::transactional_id_authorization_failed) {
    return give_up(error);
  }
  if (spoiled_by_ != ErrorCode::none || call_ == Call::abort) return;
  runtime_.probe("producer.transaction-is-spoiled");
  runtime_.log(LogLevel::info, "the transaction of {} has to be aborted: {}",
               settings_.transactional_id, error);
  spoiled_by_ = error;
  wake();
}

void TransactionManager::give_up(ErrorCode error) {
  if (fatal_ != ErrorCode::none) return;
  fatal_ = error == ErrorCode::invalid_producer_epoch ? ErrorCode::producer_fenced : error;
  if (fatal_ == ErrorCode::producer_fenced) runtime_.probe("producer.is-fenced");
  runtime_.log(LogLevel::warning, "{} cannot go on: {}", settings_.transactional_id, fatal_);
  wake();
}

void TransactionManager::wake() {
  if (!waking_.pending()) waking_ = runtime_.clock().soon([this] { advance(); });
}

void TransactionManager::advance() {
  const bool doomed =
      fatal_ != ErrorCode::none || spoiled_by_ != ErrorCode::none || call_ == Call::abort;
  if (doomed && !accumulator_.empty()) return fail_records_();

  if (call_ != Call::none && !result_) advance_call();
  if (fatal_ == ErrorCode::none && !request_.pending() && !pause_.running()) {
    if (needs_epoch_) {
      ask_for_epoch();
    } else if (!doomed && !to_enlist_.empty()) {
      add_partitions();
    } else if (!doomed && offsets_) {
      offsets_->group_added ? commit_offsets() : add_group();
    } else if (is_decided()) {
      end_transaction();
    }
  }

  if (!result_ || !done_.pending()) return;
  call_ = Call::none;
  call_timeout_.stop();
  done_(*std::exchange(result_, std::nullopt));
}

bool TransactionManager::is_decided() const {
  return !result_ && accumulator_.empty() && (call_ == Call::commit || call_ == Call::abort);
}

/// Gives the call its result, if that takes no further request.
void TransactionManager::advance_call() {
  if (fatal_ != ErrorCode::none) {
    result_ = fatal_;
  } else if (call_ == Call::init) {
    if (initialized()) result_ = ErrorCode::none;
  } else if (spoiled_by_ != ErrorCode::none && call_ != Call::abort) {
    result_ = spoiled_by_;
  } else if (call_ == Call::send_offsets) {
    if (!offsets_) result_ = ErrorCode::none;
  } else if (is_decided() && !announced_) {
    leave_transaction();
  }
}

void TransactionManager::leave_transaction() {
  for (auto* queues : {&enlisted_, &to_enlist_}) {
    for (PartitionQueue* queue : *queues) last_of_epoch_ |= queue->leave_transaction();
    queues->clear();
  }
  needs_epoch_ |= std::exchange(last_of_epoch_, false);
  phase_ = Phase::between;
  offsets_.reset();
  announced_ = false;
  spoiled_by_ = ErrorCode::none;
  result_ = ErrorCode::none;
}

}  // namespace faultline::client
