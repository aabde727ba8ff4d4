#pragma once

#include <string>
#include <vector>

#include "scenarios/model/scenario.hpp"

/// Which nodes a scenario has, and where they stand.
namespace faultline::scenario {

struct NodeSpec {
  /// One of broker, zookeeper, producer and consumer.
  TargetKind kind;
  /// From 1: a server's id, or a client's instance.
  std::int32_t number;
  /// A client's producer or group.
  std::string owner;
  /// "broker-1", or for a client "app-1".
  std::string name;
  std::string rack;

  bool is_client() const { return kind == TargetKind::producer || kind == TargetKind::consumer; }
};

/// A position in what lay_out() returns.
using NodeIndex = std::size_t;
using NodeSet = std::vector<NodeIndex>;

/// The rack of the `number`th node of any one sort, counted from 1. Empty if there are no racks.
inline std::string rack_of(const ClusterSpec& cluster, std::int32_t number) {
  return cluster.racks.empty() ? "" : cluster.racks[(number - 1) % cluster.racks.size()];
}

/// The name that the runner's own processes and log lines go by.
inline constexpr std::string_view harness_name = "harness";

/// Brokers, ZooKeeper servers, producers and consumers, in that order.
std::vector<NodeSpec> lay_out(const Scenario& scenario);

inline NodeIndex index_of(BrokerId broker) { return broker.value - 1; }

}  // namespace faultline::scenario
