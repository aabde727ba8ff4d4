#pragma once

#include "core/zookeeper/server/pending_tree.hpp"
#include "core/zookeeper/server/submission.hpp"

namespace faultline::zookeeper {

/// A serving leader's decisions: it turns submissions into the transactions of its epoch, and says
/// when a session has expired. Every transaction that it gives has to be proposed, in order.
class Sequencer {
 public:
  struct Now {
    Instant instant;
    WallTime wall_time;
  };

  struct Decision {
    Ruling ruling;
    std::optional<Transaction> transaction;
  };

  /// `tree` holds the leader's whole history. Each session in it gets a fresh time-out.
  Sequencer(const Tree& tree, std::uint32_t epoch, Instant now);

  /// `route` tells apart the ways that submissions come by: each follower's link, and the leader.
  Decision decide(std::uint64_t route, Submission submission, Now now);
  void touch(SessionId session, Instant now);

  /// Closes the sessions whose time is up.
  std::vector<Transaction> expire(Now now);
  /// No session expires before this.
  std::optional<Instant> next_expiry() const;

  void on_committed() { pending_.trim(); }
  /// Whether the epoch is running out of zxids, so that it is time for a new one.
  bool exhausted() const { return last_.zxid.epoch() == epoch_ && last_.zxid.counter() >> 31 != 0; }

 private:
  using Origin = std::pair<std::uint64_t, ConnectionId>;

  struct LiveSession {
    SessionTerms terms;
    Instant deadline;
    /// Only its latest connection speaks for it, or an abandoned request could overtake newer ones.
    std::optional<Origin> owner;
  };

  Error admit(Origin origin, const Submission& submission, Instant now);
  Transaction open(Origin origin, SessionTerms terms, Now now);
  Transaction close(SessionId session, WallTime time);
  Transaction write(Submission submission, WallTime time, Ruling& ruling);
  Transaction stamp(Transaction transaction);
  Zxid next_zxid() const;

  std::uint32_t epoch_;
  Position last_;
  PendingTree pending_;
  /// Counts from the proposal, not the commit, of an opening or a closing.
  std::map<SessionId, LiveSession> sessions_;
};

}  // namespace faultline::zookeeper
