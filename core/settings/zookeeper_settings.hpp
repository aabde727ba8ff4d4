#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/runtime/network.hpp"
#include "core/runtime/time.hpp"
#include "core/settings/properties.hpp"

namespace faultline {

struct ZooKeeperPeer {
  /// From 1.
  std::int32_t id = 0;
  /// Where the other servers reach it, for elections and for ZAB.
  Endpoint endpoint;
};

/// One ZooKeeper server's zoo.cfg.
struct ZooKeeperSettings {
  // Who and where the server is. Whatever starts it fills these in; no property sets them.
  std::int32_t id = 1;
  std::string data_dir;
  Endpoint client_endpoint;
  /// The whole ensemble, this server included.
  std::vector<ZooKeeperPeer> peers;
  /// Its only client lives in its process, so the sessions that it recovers have no owner left.
  bool embedded = false;

  Duration tick_time = 2s;
  /// In ticks.
  std::int32_t init_limit = 10;
  std::int32_t sync_limit = 5;
  /// Parsing makes these 2 and 20 ticks unless they are given.
  Duration min_session_timeout = 4s;
  Duration max_session_timeout = 40s;
  /// Transactions between snapshots.
  std::int32_t snap_count = 100'000;
  /// autopurge.snapRetainCount
  std::int32_t snap_retain_count = 3;
};

/// The defaults under `properties`, which have zoo.cfg's names. A real setting that is not modelled
/// is passed over, and any other unknown name is an error.
Result<ZooKeeperSettings, SettingError> parse_zookeeper_settings(const Properties& properties);

/// Every modelled setting with its value.
Properties describe(const ZooKeeperSettings& settings);

}  // namespace faultline
