#include "core/log/cleaner.hpp"

#include <algorithm>

namespace faultline::log {
namespace {

/// A log that cannot be cleaned just now is looked at again, which must not spin.
constexpr Duration least_cleaner_backoff = 1ms;

}  // namespace

Cleaner::Cleaner(Storage& storage)
    : storage_(storage), next_pass_(storage.runtime().clock(), [this] { start_next_pass(); }) {}

void Cleaner::review_later(Log& log) {
  if (stopped_) return;
  Clock& clock = storage_.runtime().clock();
  Watch& watch =
      watches_.try_emplace(log.partition(), clock, [this, &log] { review(log); }).first->second;
  watch.timer.expire_by(clock.now() +
                        std::max(storage_.settings().log_cleaner_backoff, least_cleaner_backoff));
}

void Cleaner::interrupt(Log& log) {
  if (!cleans(log)) return;
  pass_->abandon();
  drop_pass();
  review_later(log);
}

void Cleaner::forget(Log& log) {
  if (cleans(log)) drop_pass();
  std::erase(due_, &log);
  watches_.erase(log.partition());
}

bool Cleaner::puts_off_retention(const Log& log) {
  if (!cleans(log)) return false;
  storage_.runtime().probe("log.retention-waits-for-cleaner");
  retention_waits_ = true;
  return true;
}

void Cleaner::stop() {
  stopped_ = true;
  if (pass_) interrupt(pass_->log());
  due_.clear();
  watches_.clear();
}

void Cleaner::review(Log& log) {
  Watch& watch = watches_.at(log.partition());
  if (watch.queued || cleans(log) || !limit_if_due(log).valid()) return;
  watch.queued = true;
  due_.push_back(&log);
  next_pass_.start(0s);
}

Offset Cleaner::limit_if_due(Log& log) {
  if (storage_.failed() || !log.settings().compacts()) return {};
  // Until these are durable, a crash may bring back segments that a pass would not have seen.
  if (!log.writable() || !log.state_.expired.empty() || log.first_name_sync_.pending()) {
    review_later(log);
    return {};
  }
  Clock& clock = storage_.runtime().clock();
  Watch& watch = watches_.at(log.partition());
  // Even below the log's start, which a crash may lower again, an open transaction stays as it is.
  const Offset stable = log.producers().first_unstable(log.high_watermark_);
  const CleaningPlan plan =
      plan_cleaning(log.state_, log.settings(), stable, watch.horizon, clock.wall_time());
  if (plan.roll) return log.roll_and_flush() ? limit_if_due(log) : Offset();
  if (plan.limit.valid()) return plan.limit;
  log.alerts_cleaner_ = true;
  if (plan.holds_for != forever) watch.timer.expire_by(clock.now() + plan.holds_for);
  return {};
}

void Cleaner::start_next_pass() {
  for (; !pass_ && !due_.empty(); due_.pop_front()) {
    Log& log = *due_.front();
    watches_.at(log.partition()).queued = false;
    const Offset limit = limit_if_due(log);
    if (limit.valid()) pass_.emplace(log, limit, [this] { finish_pass(); });
  }
}

void Cleaner::finish_pass() {
  Log& log = pass_->log();
  const bool retention_waits = retention_waits_;
  watches_.at(log.partition()).horizon = pass_->horizon();
  drop_pass();
  review_later(log);
  if (retention_waits) log.enforce_retention(log.high_watermark_);
}

void Cleaner::drop_pass() {
  pass_.reset();
  retention_waits_ = false;
  if (!due_.empty()) next_pass_.start(0s);
}

}  // namespace faultline::log
