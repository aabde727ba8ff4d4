#include "core/zookeeper/server/follower.hpp"

#include <algorithm>

#include "core/runtime/events.hpp"

namespace faultline::zookeeper {

Follower::Follower(Context context, const ZooKeeperPeer& leader) : Role(std::move(context)) {
  PeerLink::Owner& owner = *this;
  link_.emplace(runtime_, runtime_.network().connect(leader.endpoint), owner,
                election_patience(settings_));
  link_->peer = ServerId(leader.id);
  send(FollowerInfo{ServerId(settings_.id), database_.epochs().accepted});
}

void Follower::submit(Submission submission) { send(std::move(submission)); }

void Follower::on_message(PeerLink& link, PeerMessage message) {
  const bool in_order = std::visit(
      [this](auto& body) {
        if constexpr (requires { this->handle(body); }) return this->handle(body);
        return false;
      },
      message);
  if (!in_order) on_lost(link, "its message is out of order");
}

void Follower::on_lost(PeerLink& link, std::string_view reason) {
  if (phase_ != Phase::discovery && !serving()) runtime_.probe("zookeeper.leader-lost-during-sync");
  resign_(fmt::format("lost leader {}: {}", link.peer, reason));
  link_.reset();
}

bool Follower::handle(const NewEpoch& offer) {
  if (phase_ != Phase::discovery || offer.epoch < database_.epochs().accepted) return false;
  phase_ = Phase::promising;
  link_->set_patience(init_limit(settings_));
  database_.accept_epoch(offer.epoch);
  disk_waits_.keep(database_.when_durable([this] {
    phase_ = Phase::synchronisation;
    send(AckEpoch{database_.standing()});
  }));
  return true;
}

bool Follower::handle(NewLeader& plan) {
  if (phase_ != Phase::synchronisation) return false;
  if (!plan.snapshot.empty()) {
    if (!database_.install(plan.snapshot)) return false;
  } else if (!runtime_.has(Defect::diff_without_truncate) && !database_.truncate(plan.shared)) {
    // Our histories have forked below a commit, which takes servers that lost their disks.
    send(AckEpoch{database_.standing(), true});
    return true;
  }
  // The epoch and the Ack both vouch for the leader's history, so that goes to disk first
  // (ZOOKEEPER-3911).
  diff_ = std::move(plan.transactions);
  if (!runtime_.has(Defect::ack_before_diff_synced) && !log_diff()) return false;
  database_.enter_accepted_epoch();
  phase_ = Phase::broadcast;
  acknowledge_when_durable();
  return true;
}

bool Follower::handle(Proposal& proposal) {
  // While we wait for a snapshot: it will come with these.
  if (phase_ == Phase::synchronisation) return true;
  if (phase_ != Phase::broadcast || !log_diff()) return false;
  if (!database_.append(std::move(proposal.transaction))) return false;
  acknowledge_when_durable();
  return true;
}

bool Follower::handle(const Commit& commit) {
  if (!acknowledged_ || !log_diff()) return false;
  Role::commit(commit.zxid);
  if (!serving()) {
    runtime_.log(LogLevel::info, "following server {} in epoch {}", link_->peer,
                 database_.epochs().current);
    link_->set_patience(sync_limit(settings_));
    start_serving();
  }
  return true;
}

bool Follower::handle(const Ruling& ruling) {
  if (serving()) frontend_->on_ruling(ruling);
  return serving();
}

bool Follower::handle(const Ping&) {
  send(Ping{{touched_.begin(), touched_.end()}});
  touched_.clear();
  return true;
}

bool Follower::log_diff() {
  return std::ranges::all_of(std::exchange(diff_, {}), [this](Transaction& transaction) {
    return database_.append(std::move(transaction));
  });
}

void Follower::acknowledge_when_durable() {
  disk_waits_.keep(database_.when_durable([this] {
    const Zxid held = diff_.empty() ? database_.last_durable() : diff_.back().zxid();
    if (!acknowledged_) runtime_.observe(event::ZooKeeperSynced{settings_.id});
    // Proposals that shared a sync share an Ack.
    if (std::exchange(acknowledged_, held) != held) send(Ack{held});
  }));
}

void Follower::send(const PeerMessage& message) {
  if (link_) link_->send(message);
}

}  // namespace faultline::zookeeper
