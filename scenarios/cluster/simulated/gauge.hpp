#pragma once

#include <vector>

#include "scenarios/cluster/simulated/simulated_cluster.hpp"

namespace faultline::scenario {

/// Measures what a simulated cluster takes of its hardware, from its construction on.
class Gauge {
 public:
  Gauge(const Scenario& scenario, const sim::Simulation& simulation,
        const SimulatedCluster& cluster);

  /// By NodeIndex.
  std::vector<sim::Usage> by_node() const;
  Usage summary() const;

 private:
  const Scenario& scenario_;
  const sim::Simulation& simulation_;
  const SimulatedCluster& cluster_;
  std::vector<NodeSpec> nodes_;

  // The first readings.
  Duration began_;
  std::uint64_t bytes_sent_;
  std::uint64_t cross_rack_bytes_;
  std::vector<sim::Usage> machines_;
};

}  // namespace faultline::scenario
