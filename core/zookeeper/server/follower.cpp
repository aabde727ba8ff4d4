#include "core/zookeeper/server/follower.hpp"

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
  } else if (!database_.truncate(plan.shared)) {
    // Our histories have forked below a commit, which takes servers that lost their disks.
    send(AckEpoch{database_.standing(), true});
    return true;
  }
  for (Transaction& transaction : plan.transactions) {
    if (!database_.append(std::move(transaction))) return false;
  }
  database_.enter_accepted_epoch();
  phase_ = Phase::broadcast;
  acknowledge_when_durable();
  return true;
}

bool Follower::handle(Proposal& proposal) {
  // While we wait for a snapshot: it will come with these.
  if (phase_ == Phase::synchronisation) return true;
  if (phase_ != Phase::broadcast || !database_.append(std::move(proposal.transaction)))
    return false;
  acknowledge_when_durable();
  return true;
}

bool Follower::handle(const Commit& commit) {
  if (!acknowledged_) return false;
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

void Follower::acknowledge_when_durable() {
  disk_waits_.keep(database_.when_durable([this] {
    // Proposals that shared a sync share an Ack.
    const Zxid durable = database_.last_durable();
    if (std::exchange(acknowledged_, durable) != durable) send(Ack{durable});
  }));
}

void Follower::send(const PeerMessage& message) {
  if (link_) link_->send(message);
}

}  // namespace faultline::zookeeper
