#include <benchmark/benchmark.h>

#include "chaos/plan.hpp"
#include "scenarios/cluster/run.hpp"
#include "scenarios/library/library.hpp"
#include "scenarios/model/load.hpp"

namespace faultline {
namespace {

/// An iteration is one seed, from 1 on, with every check. Rates are for each CPU second.
void reference(benchmark::State& state) {
  using benchmark::Counter;
  const auto loaded = scenario::load(scenario::find_built_in("reference")->text, "reference");
  if (!loaded) return state.SkipWithError(loaded.error().message.c_str());

  std::uint64_t seeds = 0;
  std::uint64_t messages = 0;
  while (state.KeepRunning()) {
    const std::uint64_t seed = ++seeds;
    const auto result = scenario::run(chaos::plan_faults(loaded->scenario, seed), seed);
    if (!result.passed()) return state.SkipWithError(fmt::format("seed {} fails", seed).c_str());
    messages += result.simulation.messages;
  }
  state.counters["simulated_s"] =
      Counter(to_seconds(loaded->scenario.duration), Counter::kIsIterationInvariantRate);
  state.counters["messages"] = Counter(static_cast<double>(messages), Counter::kIsRate);
}

// A fixed count, so that every build is measured on the same seeds.
BENCHMARK(reference)->Iterations(10)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace faultline
