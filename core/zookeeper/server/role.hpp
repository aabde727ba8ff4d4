#pragma once

#include "core/zookeeper/server/database.hpp"
#include "core/zookeeper/server/frontend.hpp"
#include "core/zookeeper/server/peer_link.hpp"

namespace faultline::zookeeper {

/// A server's part in one attempt at one epoch, as Leader or Follower.
class Role : protected Upstream, protected PeerLink::Owner {
 public:
  struct Context {
    Runtime& runtime;
    const ZooKeeperSettings& settings;
    /// With no write under way.
    Database& database;
    /// Has the role destroyed after the current handler.
    std::function<void(std::string_view reason)> resign;
  };

  bool serving() const { return frontend_.has_value(); }
  /// Closes the connection unless the role is serving.
  void accept_client(std::unique_ptr<Connection> connection) {
    if (frontend_) frontend_->accept(std::move(connection));
  }

 protected:
  explicit Role(Context context)
      : runtime_(context.runtime),
        settings_(context.settings),
        database_(context.database),
        resign_(std::move(context.resign)) {}

  void start_serving() {
    frontend_.emplace(runtime_, settings_, database_.tree(), static_cast<Upstream&>(*this));
  }

  void commit(Zxid limit) {
    database_.commit(limit, [this](const Transaction& transaction, const auto& results) {
      if (frontend_) frontend_->on_applied(transaction, results);
    });
  }

  Runtime& runtime_;
  const ZooKeeperSettings& settings_;
  Database& database_;
  std::function<void(std::string_view)> resign_;
  std::optional<Frontend> frontend_;
  Scope disk_waits_;
};

}  // namespace faultline::zookeeper
