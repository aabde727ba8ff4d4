#include "core/zookeeper/server/sequencer.hpp"

#include "core/zookeeper/server/digest.hpp"

namespace faultline::zookeeper {

Sequencer::Sequencer(const Tree& tree, std::uint32_t epoch, Instant now)
    : epoch_(epoch), last_(tree.position()), pending_(tree) {
  for (const auto& [id, session] : tree.sessions()) {
    sessions_[id] = {session.terms, now + session.terms.timeout};
  }
}

Sequencer::Decision Sequencer::decide(std::uint64_t route, Submission submission, Now now) {
  const Origin origin{route, submission.connection};
  Decision decision{{.connection = submission.connection, .session = submission.session}};
  auto& [ruling, transaction] = decision;
  if (submission.kind == Submission::Kind::open_session) {
    transaction = open(origin, std::move(submission.terms), now);
    ruling.session = transaction->session;
  } else if (const Error error = admit(origin, submission, now.instant); error != Error::ok) {
    ruling.error = error;
  } else if (submission.kind == Submission::Kind::close_session) {
    transaction = close(submission.session, now.wall_time);
  } else if (submission.kind == Submission::Kind::write) {
    transaction = write(std::move(submission), now.wall_time, ruling);
  }
  ruling.zxid = last_.zxid;
  return decision;
}

void Sequencer::touch(SessionId session, Instant now) {
  const auto live = sessions_.find(session);
  if (live != sessions_.end()) live->second.deadline = now + live->second.terms.timeout;
}

std::vector<Transaction> Sequencer::expire(Now now) {
  std::vector<Transaction> closings;
  for (auto next = sessions_.begin(); next != sessions_.end();) {
    const auto& [id, session] = *next++;
    if (session.deadline <= now.instant) closings.push_back(close(id, now.wall_time));
  }
  return closings;
}

std::optional<Instant> Sequencer::next_expiry() const {
  std::optional<Instant> earliest;
  for (const auto& [id, session] : sessions_) {
    if (!earliest || session.deadline < *earliest) earliest = session.deadline;
  }
  return earliest;
}

Error Sequencer::admit(Origin origin, const Submission& submission, Instant now) {
  const auto live = sessions_.find(submission.session);
  if (live == sessions_.end()) return Error::session_expired;
  LiveSession& session = live->second;
  if (submission.kind == Submission::Kind::resume_session) {
    if (submission.terms.password != session.terms.password) return Error::session_expired;
    session.owner = origin;
  }
  if (session.owner != origin) return Error::session_moved;
  touch(submission.session, now);
  return Error::ok;
}

Transaction Sequencer::open(Origin origin, SessionTerms terms, Now now) {
  const SessionId id{next_zxid().value};
  sessions_[id] = {terms, now.instant + terms.timeout, origin};
  return stamp({.time = now.wall_time,
                .kind = Transaction::Kind::open_session,
                .session = id,
                .terms = std::move(terms)});
}

Transaction Sequencer::close(SessionId session, WallTime time) {
  sessions_.erase(session);
  std::vector<Op> removals;
  for (const std::string& path : pending_.ephemerals_of(session)) {
    removals.push_back(Op::remove(path));
  }
  Transaction closing{.time = time, .kind = Transaction::Kind::close_session, .session = session};
  if (auto ops = pending_.prepare(std::move(removals), session, next_zxid())) {
    closing.ops.steps = std::move(*ops);
  }
  return stamp(std::move(closing));
}

Transaction Sequencer::write(Submission submission, WallTime time, Ruling& ruling) {
  // A refusal takes a zxid too: only a quorum can confirm that it was judged on current state.
  Transaction transaction{.time = time, .session = submission.session};
  auto ops = pending_.prepare(std::move(submission.ops.steps), submission.session, next_zxid());
  if (ops) {
    transaction.ops.steps = std::move(*ops);
  } else {
    ruling.error = ops.error().code;
    ruling.refused_step = static_cast<std::uint32_t>(*ops.error().index);
  }
  return stamp(std::move(transaction));
}

Transaction Sequencer::stamp(Transaction transaction) {
  transaction.position = {next_zxid(), last_.digest};
  transaction.position.digest = digest_of(transaction);
  last_ = transaction.position;
  return transaction;
}

Zxid Sequencer::next_zxid() const {
  return Zxid::of(epoch_, last_.zxid.epoch() == epoch_ ? last_.zxid.counter() + 1 : 1);
}

}  // namespace faultline::zookeeper
