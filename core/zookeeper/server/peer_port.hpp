#pragma once

#include "core/zookeeper/server/peer_link.hpp"

namespace faultline::zookeeper {

/// Takes the connections that other servers make to this one. It keeps those that are looking for a
/// leader up to date with this server's status, and passes on those that come to follow.
class PeerPort final : private PeerLink::Owner {
 public:
  struct Handlers {
    std::function<void(ServerId)> on_enquiry;
    std::function<void(std::unique_ptr<PeerLink>, const FollowerInfo&)> on_follower;
  };

  PeerPort(Runtime& runtime, const ZooKeeperSettings& settings, Handlers handlers);

  void accept(std::unique_ptr<Connection> connection);
  void publish(const PeerStatus& status);

 private:
  void on_message(PeerLink& link, PeerMessage message) override;
  void on_lost(PeerLink& link, std::string_view reason) override;
  std::unique_ptr<PeerLink> release(const PeerLink& link);

  Runtime& runtime_;
  const ZooKeeperSettings& settings_;
  Handlers handlers_;
  PeerStatus status_;
  std::vector<std::unique_ptr<PeerLink>> links_;
};

}  // namespace faultline::zookeeper
