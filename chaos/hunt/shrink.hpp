#pragma once

#include <optional>

#include "chaos/hunt/reductions.hpp"

namespace faultline::chaos {

/// What shrinking may change. Each includes those before it.
enum class Latitude : std::uint8_t { faults, load, everything };

/// As much as leaves the finding what it was. A bug is a bug under any settings. But a weakness of
/// the user's settings is shown under those settings, and a missed figure under their load too.
Latitude latitude_for(const scenario::Violation& violation);

/// A scenario to try, which holds its own seed. None if it is not worth a run.
using Candidates = std::function<std::optional<scenario::Scenario>(std::size_t index)>;

struct Reproduction {
  std::size_t index;
  scenario::RunResult result;
};

/// Finds the lowest of `count` candidates that fails as the original did. As long as it is the
/// lowest, it may try any number at once and the outcome of shrinking is the same.
using Oracle = std::function<std::optional<Reproduction>(std::size_t count, const Candidates&)>;

struct Shrunk {
  Specimen specimen;
  /// As many as an oracle takes that tries one candidate at a time.
  std::uint64_t runs = 0;
};

/// Delta debugging on a self-contained scenario with explicit faults, which failed with `result`.
Shrunk shrink(scenario::JsonNode document, scenario::RunResult result, Latitude latitude,
              std::uint64_t most_runs, const Oracle& oracle);

}  // namespace faultline::chaos
