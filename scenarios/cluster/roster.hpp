#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "scenarios/cluster/cluster.hpp"

namespace faultline::scenario {

/// The nodes that are down on purpose, as opposed to by a fault.
class Roster {
 public:
  /// Call it before the cluster starts, so that the brokers that operations add stay down.
  Roster(const ClusterSpec& spec, Cluster& cluster);

  /// A clean stop, which lasts until call_up().
  void stand_down(NodeIndex node);
  void call_up(NodeIndex node);
  bool running(NodeIndex node) const { return cluster_.running(node); }

  void commission(BrokerId broker);
  void retire(BrokerId broker);
  /// A broker that has yet to be added, or has been retired, is no part of the cluster.
  bool is_absent(NodeIndex node) const { return absent_.contains(node); }
  std::vector<BrokerId> brokers_in_service() const;

 private:
  const ClusterSpec& spec_;
  Cluster& cluster_;
  /// What lets each start again.
  std::map<NodeIndex, std::function<void()>> releases_;
  std::set<NodeIndex> absent_;
};

}  // namespace faultline::scenario
