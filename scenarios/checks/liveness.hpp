#pragma once

#include <map>
#include <optional>
#include <string>

#include "scenarios/checks/prospects.hpp"

namespace faultline::scenario {

/// Within `settle`, as far as the nodes that are back allow: servers run, partitions are led and
/// writable, ISRs are full, operations and transactions have ended, every send has its answer, and
/// groups have read everything and own every partition.
class Liveness {
 public:
  Liveness(const Evidence& evidence, Findings& findings)
      : evidence_(evidence), findings_(findings) {}

  void node_started(const std::string& node);
  void node_stopped(const std::string& node, std::string_view reason);

  bool drained();
  /// See Judge::repaired.
  bool repaired() const;
  /// Reports what stands in the way.
  void finish();

 private:
  enum class Trouble : std::uint8_t {
    not_created,
    no_leader,
    leader_idle,
    out_of_sync,
    stuck,
    left_behind
  };

  struct Obstacle {
    Trouble trouble;
    BrokerId broker;
  };

  const std::string* server_that_should_run() const;
  const Operation* awaited_operation() const;
  const ProducerEntry* unfinished_producer() const;
  std::optional<Obstacle> obstacle_in(PartitionIndex partition) const;
  /// A broker that keeps a log that is no longer its to keep.
  BrokerId hoarder_of(PartitionIndex partition) const;
  bool awaits_commit(PartitionIndex partition, const ReplicaLog& log) const;
  bool awaits_marker(PartitionIndex partition) const;
  /// Whether the group still has something to do about this partition, and is able to.
  bool awaits_group(SubscriptionIndex subscription) const;
  bool is_behind(SubscriptionIndex subscription, const ReplicaLog& log) const;
  bool is_working(ConsumerLife member) const;
  bool has_owner(SubscriptionIndex subscription) const;
  /// In the final log.
  bool hangs(PartitionIndex partition) const;

  void look_ahead();

  void report_server(const std::string& node);
  void report_operation(const Operation& operation);
  void report_producer(const ProducerEntry& producer);
  void report_obstacle(PartitionIndex partition, Obstacle obstacle);
  bool may_be_a_guests(PartitionIndex partition, Offset offset) const;
  void report_hanging(PartitionIndex partition);
  void report_group(SubscriptionIndex subscription);

  const Evidence& evidence_;
  const ClusterState& cluster_ = evidence_.cluster;
  Prospects prospects_{evidence_};
  Findings& findings_;
  /// Nodes that are not running, and why.
  std::map<std::string, std::string> stopped_;
  /// Where drained() last found something left to do.
  PartitionIndex undrained_ = 0;
  /// As of the latest look. See Prospects::can_write_everywhere.
  bool writes_are_owed_ = false;
  const bool has_transactions_ = evidence_.scenario.has_transactions();
};

}  // namespace faultline::scenario
