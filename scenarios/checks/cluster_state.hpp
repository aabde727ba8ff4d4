#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/runtime/events.hpp"
#include "scenarios/checks/catalog.hpp"

namespace faultline::scenario {

std::string broker_node(BrokerId broker);
/// None unless `node` is a broker of `cluster`.
BrokerId broker_of_node(std::string_view node, const ClusterSpec& cluster);
bool is_zookeeper_node(std::string_view node);
/// "app" for "app-1".
inline std::string_view owner_of_node(std::string_view node) {
  return node.substr(0, node.rfind('-'));
}

inline bool among(const std::vector<BrokerId>& brokers, BrokerId broker) {
  return std::ranges::find(brokers, broker) != brokers.end();
}

/// What the faults that never heal leave of a node, from best to worst.
enum class Health : std::uint8_t {
  sound,
  hampered,  ///< slow or partly cut off: it may keep its roles, and fail at them
  gone,      ///< down or silent, so the others take over
};

Health health_under(const Fault& fault);

/// The latest that the controller has stored about a partition.
struct PartitionView {
  /// Invalid until the partition exists.
  PartitionEpoch epoch;
  BrokerId leader;
  std::vector<BrokerId> replicas;
  std::vector<BrokerId> isr;
  std::vector<BrokerId> eligible;
};

/// Who leads what, and which nodes can be counted on.
class ClusterState {
 public:
  ClusterState(const ClusterSpec& cluster, const Catalog& catalog);

  /// Makes room for what the catalog has gained.
  void grow() { partitions_.resize(catalog_.partition_count()); }
  /// The partition is gone, and one of its name would count its epochs afresh.
  void forget(PartitionIndex partition) { partitions_[partition] = {}; }

  void observe(const Event& event);
  void fault_applied(const Fault& fault, const std::string& node);
  /// It is gone from now on, but takes nothing with it.
  void retire(BrokerId broker) { retired_.push_back(broker); }

  const PartitionView& partition(PartitionIndex index) const { return partitions_[index]; }
  BrokerId controller() const { return controller_; }

  Health health(std::string_view node) const;
  /// Gone for a broker that does not exist.
  Health health(BrokerId broker) const;
  bool any_broker(Health state) const;
  bool any_node(Health state) const;
  bool zookeeper_has_quorum() const;

 private:
  const ClusterSpec& cluster_;
  const Catalog& catalog_;
  std::vector<PartitionView> partitions_;
  BrokerId controller_;
  ControllerEpoch controller_epoch_;
  /// Only nodes that are not sound are listed.
  std::map<std::string, Health, std::less<>> impaired_nodes_;
  std::map<BrokerId, Health> impaired_brokers_;
  std::vector<BrokerId> retired_;
};

}  // namespace faultline::scenario
