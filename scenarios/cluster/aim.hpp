#pragma once

#include <functional>

#include "core/runtime/random.hpp"
#include "scenarios/cluster/layout.hpp"
#include "scenarios/cluster/witness.hpp"

namespace faultline::scenario {

/// Where a fault lands. Both sets are in order.
struct Impact {
  /// Empty if it hits nothing.
  NodeSet nodes;
  /// The other ends of the links that a network fault acts on.
  NodeSet peers;
};

/// Resolves faults' targets as things stand. A role such as `controller` names no node while its
/// last holder is down, and a target that means "one of" prefers those that are up.
class Aim {
 public:
  Aim(const Scenario& scenario, const std::vector<NodeSpec>& nodes, const Witness& witness,
      std::function<bool(NodeIndex)> running)
      : scenario_(scenario), nodes_(nodes), witness_(witness), running_(std::move(running)) {}

  /// `subject` is the node that an aimed fault's moment was about.
  Impact impact_of(const Fault& fault, Random& random, const NodeSet& subject = {}) const;

 private:
  NodeSet resolve(const std::vector<Target>& targets, const NodeSet& subject, Random& random) const;
  NodeSet resolve(const Target& target, Random& random) const;
  NodeSet peers_of(const Fault& fault, const NodeSet& hit, const NodeSet& subject,
                   Random& random) const;

  NodeSet all_that(const std::function<bool(const NodeSpec&)>& matches) const;
  NodeSet server(TargetKind kind, std::int32_t number) const;
  NodeSet those_running(NodeSet nodes) const;
  NodeSet one_of(const NodeSet& nodes, Random& random) const;
  PartitionView partition_of(const Target& target) const;
  NodeSet followers_of(const PartitionView& partition) const;

  const Scenario& scenario_;
  const std::vector<NodeSpec>& nodes_;
  const Witness& witness_;
  std::function<bool(NodeIndex)> running_;
};

}  // namespace faultline::scenario
