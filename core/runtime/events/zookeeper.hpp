#pragma once

#include <cstdint>
#include <variant>

/// What ZooKeeper servers do.
namespace faultline::event {

/// A quorum follows this server, which now serves.
struct ZooKeeperLeaderElected {
  std::int32_t server;
  std::int64_t epoch;
};

using ZooKeeperEvents = std::variant<ZooKeeperLeaderElected>;

}  // namespace faultline::event
