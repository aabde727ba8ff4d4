#pragma once

#include "core/runtime/retry.hpp"
#include "core/zookeeper/server/peer_link.hpp"

namespace faultline::zookeeper {

/// Runs an Election. Each server's status comes over a connection that this one made, so a peer
/// counts only if the network works both ways.
class Elector final : private PeerLink::Owner {
 public:
  struct Handlers {
    /// This server's status has changed, and others have to be told.
    std::function<void(const PeerStatus&)> on_status;
    /// May destroy the elector.
    std::function<void(ServerId)> on_winner;
  };

  Elector(Runtime& runtime, const ZooKeeperSettings& settings, Standing standing,
          Handlers handlers);

  /// Asks `server` for its status, connecting if need be.
  void enquire(ServerId server);
  bool is_linked_to(ServerId server) const { return links_.contains(server); }

 private:
  void on_message(PeerLink& link, PeerMessage message) override;
  void on_lost(PeerLink& link, std::string_view reason) override;

  void enquire_of_all();
  void reconsider();
  void conclude();

  Runtime& runtime_;
  const ZooKeeperSettings& settings_;
  Handlers handlers_;
  Election election_;
  std::map<ServerId, PeerLink> links_;
  Retry enquiries_;
  std::optional<ServerId> winner_;
  Timer conclusion_;
};

}  // namespace faultline::zookeeper
