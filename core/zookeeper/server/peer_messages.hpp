#pragma once

#include <variant>

#include "core/zookeeper/server/election.hpp"
#include "core/zookeeper/server/submission.hpp"

/// The messages between the servers of an ensemble. A follower joins its leader like this:
///
///     FollowerInfo ->             discovery: the leader picks an epoch above a quorum's,
///                  <- NewEpoch
///     AckEpoch     ->             and a quorum promises to follow no earlier one
///                  <- NewLeader   synchronisation: the follower takes the leader's history
///     Ack          ->
///                  <- Commit      a quorum has it, so both start to serve
namespace faultline::zookeeper {

/// From a server that is looking. It gets a PeerStatus now, and another at each change.
struct Enquiry {
  ServerId server;

  static void fields(auto& self, auto& io) { io(self.server); }
};

struct FollowerInfo {
  ServerId server;
  std::uint32_t accepted_epoch = 0;

  static void fields(auto& self, auto& io) { io(self.server, self.accepted_epoch); }
};

struct NewEpoch {
  std::uint32_t epoch = 0;

  static void fields(auto& self, auto& io) { io(self.epoch); }
};

struct AckEpoch {
  Standing standing;
  /// Set in a second AckEpoch, from a follower whose log did not hold NewLeader::shared.
  bool needs_snapshot = false;

  static void fields(auto& self, auto& io) { io(self.standing, self.needs_snapshot); }
};

/// DIFF, TRUNC and SNAP in one: the leader's history is the follower's up to `shared`, or else the
/// snapshot, and then `transactions`.
struct NewLeader {
  Payload snapshot;
  Position shared;
  std::vector<Transaction> transactions;

  static void fields(auto& self, auto& io) { io(self.snapshot, self.shared, self.transactions); }
};

struct Proposal {
  Transaction transaction;

  static void fields(auto& self, auto& io) { io(self.transaction); }
};

/// All up to `zxid` is on the follower's disk.
struct Ack {
  Zxid zxid;

  static void fields(auto& self, auto& io) { io(self.zxid); }
};

/// All up to `zxid` is on a quorum's disks.
struct Commit {
  Zxid zxid;

  static void fields(auto& self, auto& io) { io(self.zxid); }
};

/// The leader's is empty. A follower answers with the sessions it has heard from since the last.
struct Ping {
  std::vector<SessionId> sessions;

  static void fields(auto& self, auto& io) { io(self.sessions); }
};

/// A message's place in this list is its type on the wire, so new ones go at the end.
using PeerMessage = std::variant<Enquiry, PeerStatus, FollowerInfo, NewEpoch, AckEpoch, NewLeader,
                                 Proposal, Ack, Commit, Ping, Submission, Ruling>;

Payload encode_peer_message(const PeerMessage& message);
/// Takes a frame without its size. None if it is malformed, or of another protocol version.
std::optional<PeerMessage> decode_peer_message(Payload frame);

}  // namespace faultline::zookeeper
