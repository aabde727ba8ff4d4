#pragma once

#include <functional>

#include "core/settings/node_file.hpp"
#include "core/settings/zookeeper_settings.hpp"

namespace faultline {

/// What a real ZooKeeper server's zoo.cfg and myid ask for.
struct ZooCfg {
  ZooKeeperSettings server;
  MonitorAddress monitor;
  /// Each begins with a setting's name.
  std::vector<std::string> warnings;
};

/// Gives a file's content, or none if it cannot be read.
using FileReader = std::function<std::optional<std::string>(const std::string& path)>;

/// `read` is asked for myid, if the server is in an ensemble.
Result<ZooCfg, SettingError> read_zoo_cfg(Properties properties, const FileReader& read);

}  // namespace faultline
