#pragma once

#include <vector>

#include "core/runtime/timer.hpp"
#include "core/settings/zookeeper_settings.hpp"
#include "core/wire/channel.hpp"
#include "core/zookeeper/server/peer_messages.hpp"

namespace faultline::zookeeper {

/// A connection between two servers, which counts as lost once it has been silent for too long.
class PeerLink {
 public:
  /// Either call may destroy the link, and on_lost has to.
  class Owner {
   public:
    virtual ~Owner() = default;
    virtual void on_message(PeerLink& link, PeerMessage message) = 0;
    virtual void on_lost(PeerLink& link, std::string_view reason) = 0;
  };

  PeerLink(Runtime& runtime, std::unique_ptr<Connection> connection, Owner& owner,
           Duration patience);

  void send(const PeerMessage& message) { send_encoded(encode_peer_message(message)); }
  void send_encoded(Payload frame);
  /// Keeps back what is sent for the next `delay`, unless a hold is on already.
  void hold(Duration delay);

  void hand_to(Owner& owner) { owner_ = &owner; }
  void set_patience(Duration patience);

  /// Who is at the other end, once the owner knows.
  ServerId peer;

 private:
  void on_frame(Payload frame);

  Runtime& runtime_;
  Owner* owner_;
  Duration patience_;
  Timer silence_;
  wire::Channel channel_;
  std::vector<Payload> held_;
  Handle release_;
};

/// How long a server may be silent while it joins a leader, and afterwards.
inline Duration init_limit(const ZooKeeperSettings& settings) {
  return settings.tick_time * settings.init_limit;
}
inline Duration sync_limit(const ZooKeeperSettings& settings) {
  return settings.tick_time * settings.sync_limit;
}
/// How long an election waits for a server that ought to answer at once.
inline Duration election_patience(const ZooKeeperSettings& settings) {
  return std::max(2 * settings.tick_time, sync_limit(settings) / 2);
}

/// Null unless `server` is another member of the ensemble.
const ZooKeeperPeer* find_peer(const ZooKeeperSettings& settings, ServerId server);

}  // namespace faultline::zookeeper
