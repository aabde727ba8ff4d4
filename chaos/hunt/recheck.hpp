#pragma once

#include <functional>
#include <optional>
#include <string>

#include "scenarios/checks/result.hpp"
#include "sim/step.hpp"

namespace faultline::chaos {

/// Runs one scenario on one seed, and tells the watcher of each event.
using WatchedRun = std::function<scenario::RunResult(const sim::StepWatcher&)>;

/// Calls `run` twice. If the two differ, names the first event at which they do: its number, its
/// time and its node. Both are watched, since a third run might not go astray in the same place.
std::optional<std::string> first_difference(const WatchedRun& run);

}  // namespace faultline::chaos
