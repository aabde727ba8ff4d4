#pragma once

#include <map>
#include <optional>

#include "core/runtime/ids.hpp"
#include "core/zookeeper/types.hpp"

namespace faultline::zookeeper {

using ServerId = Id<struct ServerIdTag, std::int32_t>;

constexpr std::size_t quorum_of(std::size_t ensemble_size) { return ensemble_size / 2 + 1; }

/// How recent a server's history is.
struct Standing {
  std::uint32_t current_epoch = 0;
  Zxid last_logged;

  static void fields(auto& self, auto& io) { io(self.current_epoch, self.last_logged); }
  friend auto operator<=>(const Standing&, const Standing&) = default;
};

/// What a server tells those that are looking for a leader.
struct PeerStatus {
  enum class State : std::int8_t { recovering, looking, following, leading };

  ServerId server;
  State state = State::recovering;

  // While it is looking:
  Standing standing;
  /// Whether it hears a quorum that could vote for it.
  bool electable = false;
  ServerId vote;

  static void fields(auto& self, auto& io) {
    io(self.server, self.state, self.standing, self.electable, self.vote);
  }
  bool operator==(const PeerStatus&) const = default;
};

/// One server's view of an election. It votes for the electable server with the best standing, then
/// the highest id, among those it hears itself. Votes are not passed on, so a server that most
/// cannot reach does not win and then fail to gather them.
///
/// An election only has to make progress. Safety rests on the discovery that follows it.
class Election {
 public:
  Election(ServerId self, Standing standing, std::size_t ensemble_size);

  void hear(const PeerStatus& peer) { peers_[peer.server] = peer; }
  void forget(ServerId peer) { peers_.erase(peer); }

  PeerStatus status() const;
  /// A peer that leads already, or this server if it has a quorum of votes.
  std::optional<ServerId> winner() const;

 private:
  template <class Predicate>
  bool has_quorum_with_looking_peers(Predicate counts) const;

  ServerId self_;
  Standing standing_;
  std::size_t quorum_;
  std::map<ServerId, PeerStatus> peers_;
};

}  // namespace faultline::zookeeper
