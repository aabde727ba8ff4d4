#pragma once

#include <string>
#include <vector>

#include "scenarios/cluster/layout.hpp"
#include "sim/profiles.hpp"

/// The hosts, ports and directories of a simulated cluster. Each node has a machine to itself.
namespace faultline::scenario {

inline constexpr std::string_view broker_log_dir = "/kafka-logs";

/// A server's is its name. A client's is longer, as a producer and a group may share a name.
std::string host_name(const NodeSpec& node);

sim::NetworkProfile network_profile(const NetworkSpec& network);
sim::DiskProfile disk_profile(const ClusterSpec& cluster);

std::vector<Endpoint> bootstrap_servers(const ClusterSpec& cluster);
std::vector<Endpoint> zookeeper_servers(const ClusterSpec& cluster);
BrokerSettings broker_settings(const ClusterSpec& cluster, const NodeSpec& node);
ZooKeeperSettings zookeeper_settings(const ClusterSpec& cluster, const NodeSpec& node);

}  // namespace faultline::scenario
