#pragma once

#include <functional>

#include "chaos/compare/comparison.hpp"
#include "chaos/compare/grid.hpp"
#include "chaos/hunt/workers.hpp"

namespace faultline::chaos {

/// Every run is kept until the reports are written.
inline constexpr std::size_t max_compared_runs = 20'000;

struct CompareWatcher {
  std::function<void(std::size_t done)> on_progress;
  /// A run gave no result, which leaves its variant skipped.
  std::function<void(const scenario::Scenario& planned, std::uint64_t seed, const WorkerFailure&)>
      on_mishap;
};

/// Runs each combination that can exist on each of `seeds`, and sums them up.
Comparison compare(const Grid& grid, const std::vector<std::uint64_t>& seeds, WorkerLimits limits,
                   const CompareWatcher& watcher);

}  // namespace faultline::chaos
