#pragma once

#include "tools/cli/node_commands.hpp"

namespace faultline::cli {

/// A local cluster's shape and ports, which its directory keeps from one run to the next.
struct ClusterPlan {
  struct ZooKeeperPorts {
    int client = 0;
    int peer = 0;
  };

  int brokers = 3;
  /// The first broker's. The others follow it.
  int port = 9092;
  std::vector<ZooKeeperPorts> zookeepers;

  std::string bootstrap_servers() const;
  std::string zookeeper_connect() const;
};

/// The directory's plan under the arguments. Refuses one that would strand data or whose brokers'
/// ports are taken, and changes nothing.
ClusterPlan plan_cluster(const ClusterArguments& arguments);

/// Writes the plan, and each node's settings as NAME/server.properties or NAME/zoo.cfg. Their paths
/// are relative to the directory, so it can be moved.
void write_cluster_files(const ClusterArguments& arguments, const ClusterPlan& plan);

}  // namespace faultline::cli
