#pragma once

#include "scenarios/cluster/run.hpp"

namespace faultline::scenario {

/// What in `scenario` cannot be done on real processes, if anything.
std::optional<std::string> obstacle_to_real_run(const Scenario& scenario);

/// As run(), in real time, on processes of this host. The seed decides whom the faults hit and
/// nothing else. The calling process must have no other thread. Nodes log to standard error, at the
/// level that `options` asks for.
RunResult run_real(const Scenario& scenario, std::uint64_t seed, const RunOptions& given = {});

}  // namespace faultline::scenario
