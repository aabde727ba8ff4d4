#pragma once

#include <vector>

#include "core/runtime/events.hpp"
#include "scenarios/checks/cluster_state.hpp"
#include "scenarios/cluster/layout.hpp"

namespace faultline::scenario {

/// Watches for the moments that aimed faults wait for.
class Lookout {
 public:
  struct Sighting {
    const Fault* fault;
    /// The node that the moment is about.
    NodeIndex subject;
  };

  Lookout(const Catalog& catalog, const ClusterState& state) : catalog_(catalog), state_(state) {}

  /// Until the first moment that `fault` is aimed at.
  void await(const Fault& fault) { waiting_.push_back(&fault); }
  /// Returns whether `fault` was still waiting.
  bool give_up(const Fault& fault) { return std::erase(waiting_, &fault) > 0; }
  bool watching() const { return !waiting_.empty(); }

  /// Call it before `state` hears of the event.
  void observe(NodeIndex reporter, const Event& event);
  void sync_began(NodeIndex node) { see(MomentKind::disk_sync, node); }

  bool has_sightings() const { return !sightings_.empty(); }
  std::vector<Sighting> take_sightings() { return std::exchange(sightings_, {}); }

 private:
  void see_change(const event::PartitionChanged& change);
  /// Its subject is the broker that came or went.
  void see_difference(MomentKind kind, const TopicPartition& partition,
                      const std::vector<BrokerId>& before, const std::vector<BrokerId>& after);
  void see(MomentKind kind, NodeIndex subject, const TopicPartition* partition = nullptr);

  const Catalog& catalog_;
  const ClusterState& state_;
  std::vector<const Fault*> waiting_;
  std::vector<Sighting> sightings_;
};

}  // namespace faultline::scenario
