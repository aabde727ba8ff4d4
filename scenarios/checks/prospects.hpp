#pragma once

#include <string_view>

#include "scenarios/checks/evidence.hpp"

namespace faultline::scenario {

/// What the nodes that are back can be asked to do, given the faults that never heal.
class Prospects {
 public:
  explicit Prospects(const Evidence& evidence) : evidence_(evidence) {}

  /// Whether ZooKeeper and the controller are able to repair anything.
  bool can_repair() const;
  bool can_be_led(PartitionIndex partition) const;
  /// The log of a sound leader, or null.
  const ReplicaLog* served_log(PartitionIndex partition) const;
  bool has_enough_replicas(PartitionIndex partition) const;
  bool can_consume(GroupIndex group) const;
  /// Transactions and pipelines span partitions, so they are owed progress only then. It walks
  /// all partitions.
  bool can_write_everywhere() const;

  /// `life` is like "app-1.2".
  Health health_of_life(std::string_view life) const;

 private:
  bool can_write(PartitionIndex partition) const;

  const Evidence& evidence_;
  const ClusterState& cluster_ = evidence_.cluster;
};

}  // namespace faultline::scenario
