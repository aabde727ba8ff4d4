#pragma once

#include <functional>
#include <string>
#include <vector>

#include "chaos/hunt/workers.hpp"
#include "scenarios/cluster/run.hpp"

namespace faultline::chaos {

/// scenario::run, or a test's stand-in for it.
using Simulator = std::function<scenario::RunResult(const scenario::Scenario&, std::uint64_t seed,
                                                    const scenario::RunOptions&)>;

/// What a worker sends back about one scenario.
struct Trial {
  struct Probe {
    std::string name;
    std::uint64_t hits = 0;

    static void fields(auto& self, auto& io) { io(self.name, self.hits); }
  };

  scenario::RunResult result;
  std::vector<Probe> probes;
  /// Where a second run went another way. Empty if it did not, or there was none.
  std::string difference;

  static void fields(auto& self, auto& io) { io(self.result, self.probes, self.difference); }
};

enum class Runs : std::uint8_t { once, twice };

/// In a worker: runs `scenario` on its own seed, and returns a packed Trial.
std::string run_trial(const Simulator& simulator, const scenario::Scenario& scenario, Defect defect,
                      Runs runs = Runs::once);

/// These two stand for a run without a verdict to trust, so that it is grouped like any failure.
scenario::Violation unfinished(const WorkerFailure& failure);
scenario::Violation unrepeatable(const Trial& trial);

}  // namespace faultline::chaos
