#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

/// What ZooKeeper servers and clients do. A zxid of 0 stands for the empty history.
namespace faultline::event {

/// A quorum follows this server, which has committed all that it inherited and now serves.
struct ZooKeeperLeaderElected {
  std::int32_t server;
  std::int64_t epoch;
  std::int64_t last_zxid;
};

/// A follower tells its new leader that it holds the leader's history.
struct ZooKeeperSynced {
  std::int32_t server;
};

/// A server took its tree from a snapshot: its own at a start, or its leader's.
struct ZooKeeperRestored {
  std::int32_t server;
  std::int64_t zxid;
  std::uint64_t tree_digest;
};

/// A server applied a transaction. Every server reports every transaction, and again when it
/// replays it after a restart. The three events below it come first, if they apply.
struct ZooKeeperCommitted {
  std::int32_t server;
  std::int64_t zxid;
  std::int64_t previous_zxid;
  std::uint64_t transaction_digest;
  /// Of the znodes and sessions afterwards.
  std::uint64_t tree_digest;
};

struct ZooKeeperSessionChanged {
  std::int32_t server;
  std::int64_t zxid;
  std::int64_t session;
  bool open;
};

/// A znode was created, or its data was set.
struct ZooKeeperNodeWritten {
  std::int32_t server;
  std::int64_t zxid;
  std::string_view path;
  std::string_view data;
  /// 0 unless it is ephemeral.
  std::int64_t owner;
};

struct ZooKeeperNodeDeleted {
  std::int32_t server;
  std::int64_t zxid;
  std::string_view path;
};

/// A server told a client that its write succeeded.
struct ZooKeeperWriteAcknowledged {
  std::int32_t server;
  std::int64_t zxid;
};

/// A client in this process got its session. With these two values another can take it over.
struct ZooKeeperSessionEstablished {
  std::int64_t session;
  std::string_view password;
};

using ZooKeeperEvents =
    std::variant<ZooKeeperLeaderElected, ZooKeeperSynced, ZooKeeperRestored, ZooKeeperCommitted,
                 ZooKeeperSessionChanged, ZooKeeperNodeWritten, ZooKeeperNodeDeleted,
                 ZooKeeperWriteAcknowledged, ZooKeeperSessionEstablished>;

}  // namespace faultline::event
