#pragma once

#include <deque>

#include "core/runtime/timer.hpp"
#include "core/settings/zookeeper_settings.hpp"
#include "core/wire/channel.hpp"
#include "core/zookeeper/server/requests.hpp"

namespace faultline::zookeeper {

inline constexpr Duration handshake_timeout = 10s;

/// A server's end of one client's connection. Writes go to the leader as they arrive, and a read
/// waits for the writes before it, so replies leave in order and a session sees its own writes.
class ClientConnection {
 public:
  /// What all of a server's connections share.
  struct Context {
    Runtime& runtime;
    const ZooKeeperSettings& settings;
    const Tree& tree;
    Upstream& upstream;
    WatchTable watches;
    /// The connection has closed, and can be destroyed after the current handler.
    std::function<void(ConnectionId)> on_closed;
  };

  ClientConnection(Context& context, ConnectionId id, std::unique_ptr<Connection> connection);

  /// SessionId::none until the handshake is over.
  SessionId session() const { return session_; }

  /// Call it when the tree has just reached the ruling's zxid.
  void on_ruling(const Ruling& ruling, std::span<const OpResult> results);
  void send(Payload frames);
  void close();

 private:
  void on_frame(Payload frame);
  void begin_handshake(Payload frame);
  void finish_handshake(const Ruling& ruling);
  void enqueue(ClientRequest request);
  void answer_local_requests();
  /// Reads on only while the client is keeping up and has not said its last word.
  void regulate();

  Context& context_;
  ConnectionId id_;
  SessionId session_ = SessionId::none;
  Duration timeout_;
  bool expects_requests_ = true;
  std::optional<wire::Channel> channel_;
  std::deque<ClientRequest> queue_;
  Timer silence_;
};

}  // namespace faultline::zookeeper
