#include "core/zookeeper/server/election.hpp"

namespace faultline::zookeeper {

Election::Election(ServerId self, Standing standing, std::size_t ensemble_size)
    : self_(self), standing_(standing), quorum_(quorum_of(ensemble_size)) {}

template <class Predicate>
bool Election::has_quorum_with_looking_peers(Predicate counts) const {
  std::size_t servers = 1;
  for (const auto& [id, peer] : peers_) {
    if (peer.state == PeerStatus::State::looking && counts(peer)) ++servers;
  }
  return servers >= quorum_;
}

PeerStatus Election::status() const {
  const bool electable = has_quorum_with_looking_peers(
      [&](const PeerStatus& peer) { return peer.standing <= standing_; });
  // No id ranks below a valid one, so a server that is not electable still bars those behind it.
  std::pair best{standing_, electable ? self_ : ServerId()};
  for (const auto& [id, peer] : peers_) {
    if (peer.state == PeerStatus::State::looking && peer.electable) {
      best = std::max(best, {peer.standing, id});
    }
  }
  return {self_, PeerStatus::State::looking, standing_, electable, best.second};
}

std::optional<ServerId> Election::winner() const {
  for (const auto& [id, peer] : peers_) {
    if (peer.state == PeerStatus::State::leading) return id;
  }
  const auto votes_for_us = [&](const PeerStatus& peer) { return peer.vote == self_; };
  if (status().vote == self_ && has_quorum_with_looking_peers(votes_for_us)) return self_;
  return std::nullopt;
}

}  // namespace faultline::zookeeper
