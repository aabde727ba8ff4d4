#include "core/zookeeper/server/leader.hpp"

#include <algorithm>

#include "core/runtime/assert.hpp"
#include "core/runtime/events.hpp"

namespace faultline::zookeeper {
namespace {

/// Of submissions from the leader's own clients.
constexpr std::uint64_t own_route = 0;

}  // namespace

Leader::Leader(Context context)
    : Role(std::move(context)),
      deadline_(runtime_.clock(),
                [this] {
                  runtime_.probe("zookeeper.no-quorum-joins");
                  resign_("no quorum joined in time");
                }),
      ping_(runtime_.clock(), [this] { ping(); }),
      expiry_(runtime_.clock(), [this] { expire_sessions(); }) {
  if (settings_.peers.size() > 1) {
    deadline_.start(election_patience(settings_));
    ping();
  }
  choose_epoch();
}

template <class Predicate>
bool Leader::has_quorum(Predicate counts) const {
  std::size_t servers = 1;
  for (const auto& [id, learner] : learners_) servers += counts(learner) ? 1 : 0;
  return servers >= quorum();
}

void Leader::add_follower(std::unique_ptr<PeerLink> link, const FollowerInfo& info) {
  // A server that has accepted this epoch before may have promised it to another leader, so it can
  // follow but cannot help to win the epoch. One that has accepted a later epoch can do neither.
  const bool epoch_is_won = phase_ > Phase::discovery;
  if (phase_ != Phase::gathering && info.accepted_epoch >= epoch_ + (epoch_is_won ? 1 : 0)) {
    runtime_.probe("zookeeper.leader-meets-later-epoch");
    return resign_(
        fmt::format("server {} has accepted epoch {}", info.server, info.accepted_epoch));
  }
  if (const auto earlier = learners_.find(info.server); earlier != learners_.end()) {
    runtime_.probe("zookeeper.follower-connects-twice");
    on_lost(*earlier->second.link, "it has connected again");
  }
  link->hand_to(*this);
  if (phase_ >= Phase::discovery) link->send(NewEpoch{epoch_});
  learners_[info.server] = {std::move(link), ++last_route_, info.accepted_epoch};
  if (phase_ == Phase::gathering) choose_epoch();
}

void Leader::on_message(PeerLink& link, PeerMessage message) {
  Learner& learner = learners_.at(link.peer);
  const bool in_order = std::visit(
      [&](auto& body) {
        if constexpr (requires { this->handle(learner, body); }) return this->handle(learner, body);
        return false;
      },
      message);
  if (!in_order) on_lost(link, "its message is out of order");
}

void Leader::on_lost(PeerLink& link, std::string_view reason) {
  const ServerId server = link.peer;
  runtime_.log(LogLevel::info, "lost follower {}: {}", server, reason);
  learners_.erase(server);
  const auto counts = [this](const Learner& learner) { return learner.acknowledged || !serving(); };
  if (phase_ == Phase::gathering || has_quorum(counts)) return;
  if (!serving()) runtime_.probe("zookeeper.quorum-lost-before-serving");
  resign_("too few followers are left");
}

void Leader::choose_epoch() {
  if (learners_.size() + 1 < quorum()) return;
  epoch_ = database_.epochs().accepted;
  for (const auto& [id, learner] : learners_) epoch_ = std::max(epoch_, learner.accepted_epoch);
  ++epoch_;
  // Only stored epochs that are wrong, here or on a peer, or the last epoch of all, lead to this.
  if (const Zxid last = database_.history().last().zxid; Zxid::of(epoch_, 0) <= last) {
    return runtime_.exit(ExitStatus::failed,
                         fmt::format("epoch {} cannot follow zxid {:#x}", epoch_, last.value));
  }
  database_.accept_epoch(epoch_);
  phase_ = Phase::promising;
  deadline_.start(init_limit(settings_));
  disk_waits_.keep(database_.when_durable([this] {
    phase_ = Phase::discovery;
    for (auto& [id, learner] : learners_) learner.link->send(NewEpoch{epoch_});
    conclude_discovery();
  }));
}

bool Leader::handle(Learner& learner, const AckEpoch& promise) {
  if (phase_ < Phase::discovery || learner.acknowledged) return false;
  learner.promise = promise;
  phase_ == Phase::discovery ? conclude_discovery() : synchronise(learner);
  return true;
}

void Leader::conclude_discovery() {
  // Whatever was committed is with one member of any quorum. If no member of this one is ahead of
  // us then we have it too, and what others hold beyond our history can be dropped.
  const auto is_behind_us = [this](const Learner& learner) {
    return learner.promise && learner.promise->standing <= database_.standing();
  };
  if (!has_quorum(is_behind_us)) {
    const auto may_yet_count = [&](const Learner& learner) {
      return !learner.promise || is_behind_us(learner);
    };
    if (!has_quorum(may_yet_count)) resign_("a follower has a more recent history");
    return;
  }
  phase_ = Phase::synchronisation;
  database_.enter_accepted_epoch();
  disk_waits_.keep(database_.when_durable([this] { advance(); }));
  for (auto& [id, learner] : learners_) {
    if (learner.promise) synchronise(learner);
  }
}

void Leader::synchronise(Learner& learner) {
  const History& history = database_.history();
  const auto shared = history.shared_with(learner.promise->standing.last_logged);
  NewLeader plan;
  if (shared && !learner.promise->needs_snapshot &&
      !runtime_.perturbed("zookeeper.snapshot-replaces-diff")) {
    plan.shared = *shared;
  } else {
    if (!shared) runtime_.probe("zookeeper.follower-too-far-behind");
    plan.snapshot = database_.tree().image();
    plan.shared = history.committed();
  }
  plan.transactions = history.after(plan.shared.zxid);
  learner.link->send(std::move(plan));
  learner.streaming = true;
}

bool Leader::handle(Learner& learner, const Ack& ack) {
  if (!learner.streaming) return false;
  if (!std::exchange(learner.acknowledged, ack.zxid)) {
    learner.link->set_patience(sync_limit(settings_));
    if (serving()) send_commit(learner);
  }
  advance();
  return true;
}

/// Commits all that a quorum has on disk.
void Leader::advance() {
  if (database_.epochs().current != epoch_) return;
  std::vector<Zxid> durable{database_.last_durable()};
  for (const auto& [id, learner] : learners_) {
    if (learner.acknowledged) durable.push_back(*learner.acknowledged);
  }
  if (durable.size() < quorum()) return;
  std::sort(durable.begin(), durable.end(), std::greater());
  const Zxid limit = durable[quorum() - 1];

  if (!serving()) {
    establish();
  } else if (limit > database_.history().committed().zxid) {
    commit(limit);
    sequencer_->on_committed();
  } else {
    return;
  }
  for (auto& [id, learner] : learners_) {
    if (learner.acknowledged) send_commit(learner);
  }
}

void Leader::establish() {
  const Zxid last = database_.history().last().zxid;
  if (database_.history().committed().zxid < last)
    runtime_.probe("zookeeper.leader-commits-inherited");
  commit(last);
  phase_ = Phase::broadcast;
  deadline_.stop();
  const Instant last_heard = runtime_.clock().now() - (settings_.embedded ? forever : 0s);
  sequencer_.emplace(database_.tree(), epoch_, last_heard);
  expire_sessions();
  start_serving();
  runtime_.log(LogLevel::info, "leading epoch {} from zxid {:#x}", epoch_, last.value);
  runtime_.observe(event::ZooKeeperLeaderElected{settings_.id, epoch_, last.value});
}

void Leader::send_commit(Learner& learner) {
  learner.link->hold(runtime_.perturbing_delay("zookeeper.commit-is-delayed"));
  learner.link->send(Commit{database_.history().committed().zxid});
}

void Leader::submit(Submission submission) { decide(nullptr, std::move(submission)); }

bool Leader::handle(Learner& learner, Submission& submission) {
  if (!serving() || !learner.acknowledged) return false;
  decide(&learner, std::move(submission));
  return true;
}

void Leader::decide(Learner* origin, Submission submission) {
  runtime_.charge(Work::record, submission.ops.steps.size());
  auto [ruling, transaction] = sequencer_->decide(origin != nullptr ? origin->route : own_route,
                                                  std::move(submission), now());
  origin != nullptr ? origin->link->send(ruling) : frontend_->on_ruling(ruling);
  if (!transaction) return;
  if (transaction->kind == Transaction::Kind::open_session) {
    expiry_.expire_by(runtime_.clock().now() + transaction->terms.timeout);
  }
  propose(std::move(*transaction));
}

void Leader::propose(Transaction transaction) {
  const Payload frame = encode_peer_message(Proposal{transaction});
  for (auto& [id, learner] : learners_) {
    if (!learner.streaming) continue;
    if (!learner.acknowledged) runtime_.probe("zookeeper.proposal-during-sync");
    learner.link->hold(runtime_.perturbing_delay("zookeeper.proposal-is-delayed"));
    learner.link->send_encoded(frame);
  }
  const bool appended = database_.append(std::move(transaction));
  FAULTLINE_ASSERT(appended, "the leader of epoch {} proposed out of order", epoch_);
  disk_waits_.keep(database_.when_durable([this] { advance(); }));
  if (sequencer_->exhausted()) resign_("the epoch is running out of zxids");
}

void Leader::touch(SessionId session) { sequencer_->touch(session, runtime_.clock().now()); }

bool Leader::handle(Learner&, const Ping& ping) {
  if (!serving()) return ping.sessions.empty();
  for (const SessionId session : ping.sessions) touch(session);
  return true;
}

void Leader::expire_sessions() {
  for (Transaction& closing : sequencer_->expire(now())) {
    runtime_.probe("zookeeper.session-expires");
    runtime_.log(LogLevel::info, "session {:#x} has expired",
                 static_cast<std::int64_t>(closing.session));
    propose(std::move(closing));
  }
  if (const auto next = sequencer_->next_expiry()) expiry_.start_at(*next);
}

void Leader::ping() {
  for (auto& [id, learner] : learners_) learner.link->send(Ping{});
  ping_.start(settings_.tick_time / 2);
}

Sequencer::Now Leader::now() const {
  return {runtime_.clock().now(), runtime_.clock().wall_time()};
}

}  // namespace faultline::zookeeper
