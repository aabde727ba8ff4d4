#include "core/replication/replica.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>

#include "core/runtime/assert.hpp"
#include "core/runtime/events.hpp"
#include "core/wire/messages/delete_records.hpp"

namespace faultline::replication {

using wire::ErrorCode;

Replica::Replica(const ReplicaContext& context, log::Log& log, const Uuid& topic_id)
    : context_(context),
      log_(log),
      topic_id_(topic_id),
      lag_check_(context.runtime.clock(), [this] { check_lag(); }) {
  set_high_watermark(log_.remembered_high_watermark());
  log_.on_flushed([this] { settle(); });
}

Offset Replica::last_stable_offset() const { return log_.last_stable_offset(high_watermark_); }

Offset Replica::readable_end(IsolationLevel isolation) const {
  return isolation == IsolationLevel::read_committed ? last_stable_offset() : high_watermark_;
}

wire::LogEnd Replica::log_end() const {
  return {.epoch = log_.epoch_at(log_.end_offset() - 1), .offset = log_.end_offset()};
}

bool Replica::update(const wire::PartitionState& state, std::int32_t min_isr) {
  min_isr_ = std::min<std::size_t>(min_isr, state.replication_factor());
  Runtime& runtime = context_.runtime;
  const bool newer = state.partition_epoch > partition_epoch_;
  const bool new_epoch = newer && state.leader_epoch != leader_epoch_;
  if (newer) partition_epoch_ = state.partition_epoch;
  const bool was_in_sync =
      std::exchange(in_sync_, wire::contains(state.isr, context_.settings.broker_id));
  if (was_in_sync && !in_sync_) end_watches();
  if (new_epoch) {
    begin_epoch(state);
  } else if (newer && leads()) {
    if (leadership_->proposal() && leadership_->isr() == state.isr) {
      runtime.probe("replication.isr-proposal-refused");
    }
    leadership_->adopt(state.isr);
    leadership_->add_followers(state, runtime.clock().now());
    // A new replica may have fetched before this one knew of it, and a session does not repeat
    // itself.
    if (state.reassignment) end_watches();
  }
  if (!leads()) return new_epoch;
  watch_followers();
  // A smaller ISR can commit more, and no fetch may ever come to say so (KAFKA-13091).
  if (new_epoch || !runtime.has(Defect::stuck_high_watermark)) advance_high_watermark();
  return new_epoch;
}

void Replica::begin_epoch(const wire::PartitionState& state) {
  // A reassignment can end an epoch and keep the leader. Then those who wait need not notice.
  const bool stays =
      leads() && state.leader == leader_ && state.leader_epoch == leader_epoch_.next();
  if (stays && !waiters_.empty()) context_.runtime.probe("replication.writes-outlast-their-epoch");
  stays ? end_watches() : resign();
  leader_ = state.leader;
  leader_epoch_ = state.leader_epoch;
  leaders_high_watermark_ = Offset();
  if (leader_ == context_.settings.broker_id) take_lead(state);
  if (context_.runtime.has(Defect::truncate_to_high_watermark) && !leads()) {
    log_.truncate_to(high_watermark_);
  }
}

void Replica::set_throttled(bool as_leader, bool as_follower) {
  throttled_as_leader_ = as_leader;
  throttled_as_follower_ = as_follower;
}

void Replica::end_watches() {
  notify(ReplicaWatcher::Change::role);
  watchers_.clear();
}

void Replica::resign() {
  leadership_.reset();
  lag_check_.stop();
  end_watches();
  if (!waiters_.empty()) context_.runtime.probe("replication.deposed-with-writes-waiting");
  for (Waiter& waiter : std::exchange(waiters_, {})) waiter.done(ErrorCode::not_leader_or_follower);
}

void Replica::take_lead(const wire::PartitionState& state) {
  Runtime& runtime = context_.runtime;
  log_.begin_epoch(leader_epoch_);
  leadership_.emplace(state, log_.end_offset(), runtime.clock().now(), runtime.defect());
  if (state.isr.size() < min_isr_) runtime.probe("replication.leads-under-min-isr");
  runtime.log(LogLevel::debug, "{}: leading epoch {} from offset {}", name(), leader_epoch_,
              log_.end_offset());
  runtime.observe(event::LeadershipTaken{leader_, name(), leader_epoch_, log_.end_offset()});
}

void Replica::review_isr() {
  if (!leads()) return;
  watch_followers();
  advance_high_watermark();
  // The low watermark goes by who is live, and by where each log starts.
  if (awaits_deletion_) release_waiters();
}

void Replica::watch_followers() {
  if (leadership_->propose_expansion(high_watermark_, context_.cluster.brokers())) {
    context_.on_proposal(*this);
  }
  watch_for_lag();
}

void Replica::watch_for_lag() {
  if (lag_check_.running() || leadership_->proposal()) return;
  const auto since = leadership_->lagging_since(log_.end_offset());
  if (!since) return;
  // Kafka looks for laggards every half of the limit, so it notices one up to that much late.
  const Duration limit = context_.settings.replica_lag_time_max;
  const Duration period = std::max<Duration>(limit / 2, 1ms);
  const Instant due = std::max(*since + limit, context_.runtime.clock().now());
  lag_check_.start_at(due + (period - due.time_since_epoch() % period));
}

void Replica::check_lag() {
  const Instant cutoff = context_.runtime.clock().now() - context_.settings.replica_lag_time_max;
  if (leadership_->propose_shrink(log_.end_offset(), cutoff)) {
    context_.runtime.probe("replication.laggard-leaves-isr");
    context_.runtime.log(LogLevel::info, "{}: followers lag; proposing an ISR of {}", name(),
                         leadership_->proposal()->isr.size());
    context_.on_proposal(*this);
  }
  review_isr();
}

std::optional<wire::IsrProposal> Replica::open_proposal() const {
  if (!leads() || !leadership_->proposal()) return std::nullopt;
  const auto& [isr, joiner, joiner_epoch] = *leadership_->proposal();
  return wire::IsrProposal{name(), topic_id_, partition_epoch_, isr, joiner, joiner_epoch};
}

ErrorCode Replica::check_leader(LeaderEpoch epoch) const {
  if (epoch.valid() && epoch < leader_epoch_) {
    context_.runtime.probe("replication.request-from-earlier-epoch");
    return ErrorCode::fenced_leader_epoch;
  }
  if (epoch > leader_epoch_) {
    context_.runtime.probe("replication.request-from-later-epoch");
    return ErrorCode::unknown_leader_epoch;
  }
  return leads() ? ErrorCode::none : ErrorCode::not_leader_or_follower;
}

ErrorCode Replica::check_in_sync(LeaderEpoch epoch) const {
  const ErrorCode error = check_leader(epoch);
  const bool follows_in_sync = in_sync_ && leader_.valid();
  return error == ErrorCode::not_leader_or_follower && follows_in_sync ? ErrorCode::none : error;
}

bool Replica::watermark_is_current() const {
  if (context_.runtime.has(Defect::end_offset_regresses)) return true;
  return high_watermark_ >= leadership_->epoch_start();
}

template <class Write>
Result<log::Appended, ErrorCode> Replica::append_with(Acks acks, Write write) {
  if (acks == Acks::all && leadership_->isr().size() < min_isr_) {
    context_.runtime.probe("replication.write-refused-under-min-isr");
    return ErrorCode::not_enough_replicas;
  }
  leadership_->before_append(log_.end_offset(), context_.runtime.clock().now());
  auto appended = write();
  if (appended && !appended->duplicate) {
    notify(ReplicaWatcher::Change::appended);
    watch_for_lag();
    // With no follower to wait for, no fetch will come to move the watermark.
    if (leadership_->isr().size() == 1) settle_soon();
  }
  return appended;
}

Result<log::Appended, ErrorCode> Replica::append(Payload records, Acks acks, log::Origin origin) {
  return append_with(
      acks, [&] { return log_.append_as_leader(std::move(records), leader_epoch_, origin); });
}

Result<log::Appended, ErrorCode> Replica::append_marker(const wire::Marker& marker) {
  return append_with(Acks::all, [&] { return log_.append_marker(marker, leader_epoch_); });
}

Handle Replica::await(Offset end, Acks acks, Callback<ErrorCode> done) {
  return wait(
      {end, acks == Acks::all ? Need::committed_by_enough : Need::flushed, std::move(done)});
}

Handle Replica::await_current_watermark(Callback<ErrorCode> done) {
  return wait({leadership_->epoch_start(), Need::committed, std::move(done)});
}

void Replica::on_follower_fetch(BrokerId follower, BrokerEpoch epoch,
                                const wire::FetchRequest::Partition& wanted) {
  leadership_->on_fetch(follower, epoch, wanted.fetch_offset, log_.end_offset(),
                        context_.runtime.clock().now());
  leadership_->on_report(follower, wanted.log_start_offset, wanted.partition_max_bytes == 0);
  review_isr();
}

bool Replica::throttles(BrokerId follower) const {
  return throttled_as_leader_ && context_.leader_throttle.limits() &&
         !leadership_->waits_for(follower);
}

bool Replica::is_throttled() const {
  const bool caught_up =
      leaders_high_watermark_.valid() && log_.end_offset() >= leaders_high_watermark_;
  return throttled_as_follower_ && context_.follower_throttle.limits() && !in_sync_ && !caught_up;
}

BrokerId Replica::replica_near(std::string_view rack, Offset offset) const {
  if (rack.empty() || rack == context_.settings.broker_rack) return {};
  return leadership_->follower_in(rack, offset, context_.cluster.brokers());
}

Result<Offset, ErrorCode> Replica::delete_records_before(Offset offset) {
  if (!log_.settings().deletes()) return ErrorCode::policy_violation;
  if (offset == wire::all_committed_records) offset = high_watermark_;
  if (!offset.valid()) return ErrorCode::offset_out_of_range;
  if (offset > high_watermark_) {
    // An earlier leader may have shown it as committed.
    const bool may_be_committed = !watermark_is_current() && offset <= leadership_->epoch_start();
    return may_be_committed ? ErrorCode::leader_not_available : ErrorCode::offset_out_of_range;
  }
  log_.raise_start(offset);
  notify(ReplicaWatcher::Change::trimmed);
  return offset;
}

Offset Replica::low_watermark() const {
  return leadership_->low_watermark(log_.start_offset(), context_.cluster.brokers());
}

Handle Replica::await_low_watermark(Offset offset, Callback<ErrorCode> done) {
  awaits_deletion_ = true;
  return wait({offset, Need::deleted, std::move(done)});
}

void Replica::advance_high_watermark() {
  const auto limit = leadership_->commit_limit(log_.durable_end(), min_isr_);
  if (!limit || *limit <= high_watermark_) return;
  set_high_watermark(*limit);
  release_waiters();
}

void Replica::set_high_watermark(Offset offset) {
  if (offset == high_watermark_) return;
  FAULTLINE_ASSERT(offset <= log_.end_offset(), "{}: high watermark {} is past the log's end {}",
                   name(), offset, log_.end_offset());
  high_watermark_ = offset;
  log_.remember_high_watermark(offset);
  context_.runtime.observe(event::HighWatermarkMoved{context_.settings.broker_id, name(), offset,
                                                     leader_epoch_, leads()});
  notify(ReplicaWatcher::Change::committed);
}

ErrorCode Replica::follow(wire::FetchResponse::Partition fetched) {
  if (fetched.error_code == ErrorCode::offset_out_of_range && fetched.log_start_offset.valid()) {
    context_.runtime.log(LogLevel::warning, "{}: out of the leader's range; starting afresh at {}",
                         name(), fetched.log_start_offset);
    context_.runtime.probe("replication.follower-starts-afresh");
    end_watches();
    log_.restart_at(fetched.log_start_offset);
    set_high_watermark(log_.end_offset());
    return ErrorCode::none;
  }
  if (fetched.error_code != ErrorCode::none) return fetched.error_code;
  if (fetched.diverging_epoch) {
    truncate_at_divergence(*fetched.diverging_epoch);
    return ErrorCode::none;
  }
  if (!fetched.records.empty()) {
    const ErrorCode error = log_.append_as_follower(std::move(fetched.records));
    if (error != ErrorCode::none) return error;
  }
  leaders_high_watermark_ = fetched.high_watermark;
  set_high_watermark(
      std::max(high_watermark_, std::min(fetched.high_watermark, log_.end_offset())));
  log_.raise_start(std::min(fetched.log_start_offset, high_watermark_));
  return ErrorCode::none;
}

void Replica::truncate_at_divergence(const wire::FetchResponse::EpochEndOffset& leaders) {
  // The logs agree at most to where either of them ends that epoch (KIP-101). If this one never had
  // it, the next fetch asks about an earlier epoch, until both know one (KIP-279).
  const Offset own_end = log_.end_of_epoch(leaders.epoch).end;
  const Offset agreed = std::min(leaders.end_offset, own_end.valid() ? own_end : log_.end_offset());
  context_.runtime.log(LogLevel::info, "{}: diverged from the leader; truncating from {} to {}",
                       name(), log_.end_offset(), agreed);
  context_.runtime.probe("replication.follower-truncates");
  if (agreed < leaders.end_offset) context_.runtime.probe("replication.follower-lacks-the-epoch");
  if (agreed < high_watermark_) context_.runtime.probe("replication.truncates-below-watermark");
  end_watches();
  log_.truncate_to(agreed);
  set_high_watermark(std::clamp(high_watermark_, log_.start_offset(), log_.end_offset()));
}

Handle Replica::wait(Waiter waiter) {
  if (satisfied(waiter)) settle_soon();
  return waiters_.emplace_back(std::move(waiter)).done.handle();
}

bool Replica::satisfied(const Waiter& waiter) const {
  if (waiter.need == Need::deleted) return waiter.end <= low_watermark();
  return waiter.end <= (waiter.need == Need::flushed ? log_.durable_end() : high_watermark_);
}

void Replica::settle_soon() {
  if (!settling_.pending()) settling_ = context_.runtime.clock().soon([this] { settle(); });
}

void Replica::settle() {
  if (!leads()) return;
  advance_high_watermark();
  release_waiters();
}

void Replica::release_waiters() {
  // The callbacks may append and wait again, so take them out first.
  boost::container::small_vector<Waiter, 4> released;
  awaits_deletion_ = false;
  std::erase_if(waiters_, [&](Waiter& waiter) {
    if (!waiter.done.pending()) return true;
    if (!satisfied(waiter)) {
      awaits_deletion_ |= waiter.need == Need::deleted;
      return false;
    }
    released.push_back(std::move(waiter));
    return true;
  });
  const bool enough = leadership_->isr().size() >= min_isr_;
  for (Waiter& waiter : released) {
    const bool too_few = waiter.need == Need::committed_by_enough && !enough;
    if (too_few) context_.runtime.probe("replication.isr-shrank-after-append");
    waiter.done(too_few ? ErrorCode::not_enough_replicas_after_append : ErrorCode::none);
  }
}

void Replica::notify(ReplicaWatcher::Change change) {
  for (ReplicaWatcher& watcher : watchers_) watcher.on_change(change);
}

}  // namespace faultline::replication
