#include "core/transaction/hosted_transaction.hpp"

#include <algorithm>

#include "core/runtime/events.hpp"

namespace faultline::transaction {

using wire::ErrorCode;

namespace {

constexpr Backoff write_backoff{50ms, 1s};

ErrorCode state_write_error(ErrorCode error) {
  switch (error) {
    case ErrorCode::request_timed_out: return ErrorCode::coordinator_not_available;
    case ErrorCode::message_too_large:
    case ErrorCode::record_list_too_large: return ErrorCode::unknown_server_error;
    default: return journal::coordinator_error(error);
  }
}

/// Since a time that another broker's clock gave, and so may be anything.
Duration time_since(WallTime then, WallTime now) {
  return now - std::clamp(then, now - std::chrono::milliseconds(to_millis(forever)), now);
}

}  // namespace

HostedTransaction::HostedTransaction(const Host& host, std::string id, std::optional<Status> loaded)
    : host_(host),
      id_(std::move(id)),
      transaction_(std::move(loaded), host.runtime.defect()),
      timer_(host.runtime.clock(), [this] { on_timer(); }) {
  if (transaction_.status()) resume();
}

void HostedTransaction::resume() {
  const Status& status = *transaction_.status();
  if (is_prepared(status.state)) {
    host_.runtime.probe("transaction.loaded-while-prepared");
    report();
    // Nobody knows which of its markers the last coordinator wrote (KAFKA-5131).
    if (!host_.runtime.has(Defect::forgotten_prepare)) send_markers();
    return;
  }
  const bool ongoing = status.state == TransactionState::ongoing;
  if (ongoing) host_.runtime.probe("transaction.loaded-while-ongoing");
  set_deadline(time_since(ongoing ? status.start_time : status.update_time,
                          host_.runtime.clock().wall_time()));
  timer_.start_at(*deadline_);
}

void HostedTransaction::on_reelected() {
  if (markers_.pending()) send_markers();
}

void HostedTransaction::write() {
  timer_.stop();
  journal::Entry entry{encode_key(id_)};
  if (const auto& status = transaction_.proposal()) entry.value = encode_value(*status);
  host_.writer.write({&entry, 1}, {}, [this](journal::Outcome outcome) { on_written(outcome); });
}

void HostedTransaction::on_written(journal::Outcome outcome) {
  Runtime& runtime = host_.runtime;
  if (runtime.perturbed("broker.transaction-write-times-out")) {
    outcome.error = ErrorCode::request_timed_out;
  }
  if (outcome.error == ErrorCode::none) {
    const auto& status = transaction_.status();
    const auto before = status ? std::optional(status->state) : std::nullopt;
    transaction_.stored();
    proposal_in_log_ = false;
    failures_ = 0;
    if (status) on_stored(before);
    return conclude(answer_, std::move(reply_));
  }

  proposal_in_log_ |= outcome.appended;
  const Instant retry_at = now() + write_backoff.pause(++failures_, runtime.random());
  if (proposal_in_log_) {
    runtime.probe("transaction.write-in-doubt");
    timer_.start_at(retry_at);
  } else {
    runtime.probe("transaction.write-is-refused");
    transaction_.withdraw();
    if (deadline_) timer_.start_at(std::max(*deadline_, retry_at));
  }
  conclude(state_write_error(outcome.error), std::move(reply_));
}

void HostedTransaction::on_stored(std::optional<TransactionState> before) {
  report();
  const TransactionState state = transaction_.status()->state;
  if (is_prepared(state)) return send_markers();
  // A transaction's time runs from its first partition.
  if (state != TransactionState::ongoing || before != state) set_deadline(Duration::zero());
  timer_.start_at(*deadline_);
}

void HostedTransaction::set_deadline(Duration elapsed) {
  const TransactionSettings& settings = host_.settings.transactions;
  const Status& status = *transaction_.status();
  const bool ongoing = status.state == TransactionState::ongoing;
  const Duration limit = ongoing ? status.timeout : settings.transactional_id_expiration;
  const Instant due = now() + std::max(limit - elapsed, Duration::zero());
  // Kafka looks at all ids once in each period, so it notices one up to that much late.
  const Duration period = ongoing ? settings.abort_check_interval : settings.expiry_check_interval;
  deadline_ = due + (period - due.time_since_epoch() % period);
}

void HostedTransaction::send_markers() {
  const Status& status = *transaction_.status();
  const bool commit = status.state == TransactionState::prepare_commit;
  deadline_.reset();
  markers_ =
      host_.markers.send({status.producer.id, status.producer.epoch, commit, host_.epoch.value},
                         status.partitions, [this] {
                           deadline_ = now();
                           on_timer();
                         });
}

void HostedTransaction::on_timer() {
  if (transaction_.changing()) return write();
  Runtime& runtime = host_.runtime;
  const TransactionState state = transaction_.status()->state;
  if (state == TransactionState::ongoing) {
    runtime.probe("transaction.times-out");
    runtime.log(LogLevel::info, "the transaction of {} has timed out", id_);
  } else if (!is_prepared(state)) {
    runtime.probe("transaction.id-expires");
    runtime.log(LogLevel::info, "transactional id {} expires", id_);
  }
  transaction_.move_on(runtime.clock().wall_time());
  write();
}

void HostedTransaction::report() const {
  const Status& status = *transaction_.status();
  host_.runtime.observe(event::TransactionStored{host_.settings.broker_id, id_, status.producer.id,
                                                 status.producer.epoch, status.state});
}

void HostedTransaction::conclude(ErrorCode answer, Callback<ErrorCode> reply) {
  if (answer == ErrorCode::producer_fenced) host_.runtime.probe("transaction.producer-is-fenced");
  reply(answer);
  if (!transaction_.status() && !transaction_.changing()) host_.forget(id_);
}

}  // namespace faultline::transaction
