#pragma once

#include "tools/cli/commands.hpp"

// The commands that run real nodes. Each prints one line on stdout when it is ready, and serves
// until it gets SIGTERM or SIGINT.

namespace faultline::cli {

struct NodeArguments {
  /// server.properties or zoo.cfg.
  std::optional<std::string> file;
  /// Each is KEY=VALUE.
  std::vector<std::string> overrides;
  LogLevel log_level = LogLevel::info;
};

ExitCode broker_command(const NodeArguments& arguments);
ExitCode zookeeper_command(const NodeArguments& arguments);

/// What is not given is as it was in the directory's last run.
struct ClusterArguments {
  std::string directory = "faultline-cluster";
  std::optional<int> brokers;
  std::optional<int> zookeepers;
  std::optional<int> port;
  /// KEY=VALUE for every broker.
  std::vector<std::string> overrides;
};

inline constexpr int max_cluster_brokers = 100;
inline constexpr int max_cluster_zookeepers = 9;

ExitCode cluster_command(const ClusterArguments& arguments);

}  // namespace faultline::cli
