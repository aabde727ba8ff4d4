#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scenarios/model/scenario.hpp"

/// Which nodes a scenario has, and where they stand.
namespace faultline::scenario {

struct NodeSpec {
  /// One of broker, zookeeper, producer, consumer, pipeline, process and outside.
  TargetKind kind;
  /// From 1: a server's id, or a client's instance.
  std::int32_t number;
  /// A client's producer, group, pipeline or process.
  std::string owner;
  /// "broker-1", or for a client "app-1".
  std::string name;
  std::string rack;
  /// What a client calls itself in its requests, as far as the scenario says.
  std::string client_id;

  bool is_client() const { return scenario::is_client(kind); }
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

/// Brokers, ZooKeeper servers, producers, consumers, workers and processes, in that order. The
/// brokers that operations add are among them. In a served scenario one more node follows, which
/// stands for all the clients outside.
std::vector<NodeSpec> lay_out(const Scenario& scenario);

/// Whether `targets` stand for every outside client, and not only for some client ids.
inline bool names_all_outside(const std::vector<Target>& targets) {
  return std::ranges::any_of(targets, [](const Target& target) {
    return target.kind == TargetKind::outside || target.kind == TargetKind::clients;
  });
}

inline NodeIndex index_of(BrokerId broker) { return broker.value - 1; }

}  // namespace faultline::scenario
