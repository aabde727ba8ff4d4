#pragma once

#include <optional>
#include <string>

#include "scenarios/checks/judge.hpp"
#include "scenarios/cluster/cluster.hpp"
#include "scenarios/cluster/lookout.hpp"
#include "scenarios/cluster/run.hpp"
#include "scenarios/cluster/witness.hpp"

namespace faultline::scenario {

/// One run: what it is of, and who watches.
struct Stage {
  const Scenario& scenario;
  std::uint64_t seed;
  const RunOptions& options;
  Judge& judge;
  /// Passes every event on to `judge`.
  Witness& witness;
  Lookout& lookout;
  /// May be empty.
  std::function<void()> on_time_zero;
};

/// Takes a cluster through a scenario: start-up, faults, healing and settling. Then it hands the
/// final logs to the judge. If time 0 never came, it returns what start-up was waiting for.
std::optional<std::string> conduct(const Stage& stage, Cluster& cluster);

}  // namespace faultline::scenario
