#include "core/replication/leadership.hpp"

#include <algorithm>
#include <utility>

namespace faultline::replication {

Leadership::Leadership(const wire::PartitionState& state, Offset epoch_start, Instant now,
                       Defect defect)
    : isr_(state.isr), epoch_start_(epoch_start), defect_(defect) {
  add_followers(state, now);
}

void Leadership::add_followers(const wire::PartitionState& state, Instant now) {
  for (const BrokerId replica : state.replicas) {
    if (replica == state.leader || std::ranges::count(followers_, replica, &Follower::id) > 0) {
      continue;
    }
    followers_.push_back({.id = replica, .caught_up_at = now});
  }
}

void Leadership::adopt(wire::BrokerIds isr) {
  isr_ = std::move(isr);
  proposal_.reset();
  for (Follower& follower : followers_) follower.keeping_pace = false;
}

void Leadership::before_append(Offset leader_end, Instant now) {
  // A fetch session says nothing of an idle partition, so its followers' lag starts here.
  for (Follower& follower : followers_) {
    if (follower.end == leader_end) follower.caught_up_at = now;
  }
}

void Leadership::on_fetch(BrokerId id, BrokerEpoch epoch, Offset end, Offset leader_end,
                          Instant now) {
  const auto found = std::ranges::find(followers_, id, &Follower::id);
  if (found == followers_.end()) return;
  Follower& follower = *found;
  // A request from an abandoned connection can arrive after newer ones.
  if (std::pair(epoch, end) < std::pair(follower.epoch, follower.end)) return;

  const bool kept_pace =
      follower.leader_end_at_fetch.valid() && end >= follower.leader_end_at_fetch;
  if (end >= leader_end) {
    follower.caught_up_at = now;
  } else if (kept_pace) {
    follower.caught_up_at = std::max(follower.caught_up_at, follower.fetched_at);
  }
  follower.keeping_pace = kept_pace && !wire::contains(isr_, id);
  if (std::exchange(follower.epoch, epoch) != epoch) follower.start = Offset();
  follower.end = end;
  follower.fetched_at = now;
  follower.leader_end_at_fetch = leader_end;
  follower.active = true;
}

void Leadership::on_report(BrokerId id, Offset start, bool paused) {
  const auto follower = std::ranges::find(followers_, id, &Follower::id);
  if (follower == followers_.end()) return;
  follower->start = std::max(follower->start, start);
  // Or its throttle would hold up the producers too.
  if (paused) follower->keeping_pace = false;
}

bool Leadership::waits_for(BrokerId id) const {
  const auto follower = std::ranges::find(followers_, id, &Follower::id);
  return follower != followers_.end() && holds_watermark(*follower);
}

Offset Leadership::low_watermark(Offset leader_start,
                                 const std::vector<wire::BrokerInfo>& brokers) const {
  Offset lowest = leader_start;
  for (const Follower& follower : followers_) {
    if (std::ranges::count(brokers, follower.id, &wire::BrokerInfo::id) == 0) continue;
    lowest = std::min(lowest, std::max(follower.start, Offset(0)));
  }
  return lowest;
}

BrokerId Leadership::follower_in(std::string_view rack, Offset offset,
                                 const std::vector<wire::BrokerInfo>& brokers) const {
  const Follower* best = nullptr;
  for (const Follower& follower : followers_) {
    const bool holds = follower.start <= offset && offset <= follower.end;
    if (!holds || !wire::contains(isr_, follower.id)) continue;
    const auto broker = std::ranges::find(brokers, follower.id, &wire::BrokerInfo::id);
    if (broker == brokers.end() || broker->stopping || broker->rack != rack) continue;
    if (best == nullptr || follower.end > best->end) best = &follower;
  }
  return best == nullptr ? BrokerId() : best->id;
}

bool Leadership::holds_watermark(const Follower& follower) const {
  // A joiner counts from the proposal on, since the controller may have agreed already.
  return wire::contains(isr_, follower.id) || (proposal_ && proposal_->joiner == follower.id) ||
         follower.keeping_pace;
}

bool Leadership::may_join_isr(const Follower& follower,
                              const std::vector<wire::BrokerInfo>& brokers) const {
  const auto broker = std::ranges::find(brokers, follower.id, &wire::BrokerInfo::id);
  if (broker == brokers.end() || broker->stopping) return false;
  return broker->epoch == follower.epoch || defect_ == Defect::stale_isr_expansion;
}

std::optional<Offset> Leadership::commit_limit(Offset leader_end, std::size_t min_isr) const {
  if (isr_.size() < min_isr) return std::nullopt;
  Offset limit = leader_end;
  for (const Follower& follower : followers_) {
    if (holds_watermark(follower)) limit = std::min(limit, follower.end);
  }
  return limit;
}

std::optional<Instant> Leadership::lagging_since(Offset leader_end) const {
  std::optional<Instant> since;
  for (const Follower& follower : followers_) {
    if (follower.end == leader_end || !holds_watermark(follower)) continue;
    since = std::min(follower.caught_up_at, since.value_or(Instant::max()));
  }
  return since;
}

bool Leadership::propose_shrink(Offset leader_end, Instant cutoff) {
  if (proposal_) return false;
  wire::BrokerIds staying = isr_;
  for (Follower& follower : followers_) {
    if (follower.end == leader_end || follower.caught_up_at > cutoff) continue;
    follower.active = follower.keeping_pace = false;
    std::erase(staying, follower.id);
  }
  if (staying.size() < isr_.size()) proposal_ = {.isr = std::move(staying)};
  return proposal_.has_value();
}

bool Leadership::propose_expansion(Offset high_watermark,
                                   const std::vector<wire::BrokerInfo>& brokers) {
  // A new leader's watermark can lag what its predecessor committed; its epoch's start cannot
  // (KAFKA-7128).
  const Offset required =
      defect_ == Defect::early_isr_join ? high_watermark : std::max(high_watermark, epoch_start_);
  bool proposed = false;
  for (Follower& follower : followers_) {
    if (!follower.active || wire::contains(isr_, follower.id)) continue;
    if (!may_join_isr(follower, brokers)) {
      follower.keeping_pace = false;
    } else if (!proposal_ && follower.end >= required) {
      proposal_ = {.isr = isr_, .joiner = follower.id, .joiner_epoch = follower.epoch};
      proposal_->isr.push_back(follower.id);
      proposed = true;
    }
  }
  return proposed;
}

}  // namespace faultline::replication
