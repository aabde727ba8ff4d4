#pragma once

#include "core/settings/broker_settings.hpp"
#include "core/settings/node_file.hpp"

namespace faultline {

/// What a real broker's server.properties asks for.
struct ServerProperties {
  /// With no zookeeper_connect, the broker is to embed a ZooKeeper.
  BrokerSettings broker;
  MonitorAddress monitor;
  /// Each begins with a setting's name.
  std::vector<std::string> warnings;
};

Result<ServerProperties, SettingError> read_server_properties(Properties properties);

}  // namespace faultline
