#pragma once

#include <map>
#include <optional>
#include <string>

#include "scenarios/checks/evidence.hpp"

namespace faultline::scenario {

/// Within `settle`, as far as the nodes that are back allow: servers run, partitions are led and
/// writable, ISRs are full, every send has its answer, and groups have read everything and own
/// every partition.
class Liveness {
 public:
  Liveness(const Evidence& evidence, Findings& findings)
      : evidence_(evidence), findings_(findings) {}

  void node_started(const std::string& node);
  void node_stopped(const std::string& node, std::string_view reason);

  bool drained();
  /// Reports what stands in the way.
  void finish();

 private:
  enum class Trouble : std::uint8_t { not_created, no_leader, leader_idle, out_of_sync, stuck };

  struct Obstacle {
    Trouble trouble;
    BrokerId broker;
  };

  const std::string* server_that_should_run() const;
  const ProducerEntry* producer_with_open_sends() const;
  /// Whether ZooKeeper and the controller are able to repair anything.
  bool repairs_are_possible() const;
  std::optional<Obstacle> obstacle_in(PartitionIndex partition) const;
  bool awaits_commit(PartitionIndex partition, const ReplicaLog& log) const;
  bool can_be_led(PartitionIndex partition) const;
  /// The log of a sound leader, or null.
  const ReplicaLog* served_log(PartitionIndex partition) const;
  bool has_enough_replicas(PartitionIndex partition) const;
  /// Whether the group still has something to do about this partition, and is able to.
  bool awaits_group(SubscriptionIndex subscription) const;
  bool is_behind(SubscriptionIndex subscription, const ReplicaLog& log) const;
  bool has_owner(SubscriptionIndex subscription) const;
  /// `life` is like "app-1.2".
  Health health_of_life(std::string_view life) const;
  bool can_consume(GroupIndex group) const;

  void report_server(const std::string& node);
  void report_obstacle(PartitionIndex partition, Obstacle obstacle);
  void report_group(SubscriptionIndex subscription);

  const Evidence& evidence_;
  const ClusterState& cluster_ = evidence_.cluster;
  Findings& findings_;
  /// Nodes that are not running, and why.
  std::map<std::string, std::string> stopped_;
  /// Where drained() last found something left to do.
  PartitionIndex undrained_ = 0;
};

}  // namespace faultline::scenario
