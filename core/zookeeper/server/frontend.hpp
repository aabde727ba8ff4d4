#pragma once

#include "core/zookeeper/server/client_connection.hpp"

namespace faultline::zookeeper {

/// A server's side towards its clients. It exists while the server is part of a quorum, and its end
/// sends them all to look for another server.
class Frontend {
 public:
  Frontend(Runtime& runtime, const ZooKeeperSettings& settings, const Tree& tree,
           Upstream& upstream);

  void accept(std::unique_ptr<Connection> connection);
  void on_ruling(const Ruling& ruling);
  /// Call it after each transaction, before the tree moves on.
  void on_applied(const Transaction& transaction, std::span<const OpResult> results);

 private:
  void deliver_due_rulings(std::span<const OpResult> results);
  void close_connections(SessionId session);
  void retire(ConnectionId id);

  ClientConnection::Context context_;
  std::map<ConnectionId, ClientConnection> connections_;
  std::uint64_t connections_accepted_ = 0;
  /// Those whose zxid the tree has not reached. They come in zxid order.
  std::deque<Ruling> rulings_;
  Scope retirements_;
};

}  // namespace faultline::zookeeper
