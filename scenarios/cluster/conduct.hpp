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
  /// These may be empty. They come at time 0, at `duration`, and before the final logs are read.
  std::function<void()> on_time_zero;
  std::function<void()> on_time_up;
  std::function<void()> on_settled;
};

/// Throws LimitExceeded if a run has had more than it may.
void limit_records(std::int64_t records);

/// Takes a cluster through a scenario: start-up, faults, healing and settling. Then it hands the
/// final logs to the judge. If time 0 never came, it returns what start-up was waiting for.
std::optional<std::string> conduct(const Stage& stage, Cluster& cluster);

}  // namespace faultline::scenario
