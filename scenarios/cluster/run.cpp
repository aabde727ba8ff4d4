#include "scenarios/cluster/run.hpp"

#include <ctime>

#include "scenarios/cluster/simulated/deployment.hpp"
#include "scenarios/cluster/simulated/simulated_cluster.hpp"

namespace faultline::scenario {
namespace {

Duration cpu_time_used() {
  using Ticks = std::chrono::duration<std::clock_t, std::ratio<1, CLOCKS_PER_SEC>>;
  return Ticks(std::clock());
}

void report(const sim::RunFailure& failure, Judge& judge) {
  if (failure.kind == sim::RunFailure::Kind::livelock) return judge.livelocked(failure.what());
  judge.assertion_failed(failure.process, failure.detail);
}

}  // namespace

RunResult run(const Scenario& scenario, std::uint64_t seed, const RunOptions& options) {
  const Duration cpu_before = cpu_time_used();
  sim::Simulation simulation(seed, network_profile(scenario.cluster.network));
  Judge judge(scenario, seed, [&] { return simulation.now(); }, options.history);
  Witness witness(scenario, judge);
  Lookout lookout(witness.catalog(), witness.state());
  const Stage stage{scenario, seed, options, judge, witness, lookout};
  SimulatedCluster cluster(simulation, stage);

  std::optional<std::string> awaited;
  try {
    awaited = conduct(stage, cluster);
  } catch (const sim::RunFailure& failure) {
    report(failure, judge);
  }
  RunResult result = judge.finish();
  if (awaited) result.warnings.push_back("start-up was still waiting for " + *awaited);
  result.trace_hash = simulation.trace_hash();
  result.simulation = {.simulated = simulation.now(),
                       .events = simulation.events(),
                       .messages = simulation.messages(),
                       .cpu = cpu_time_used() - cpu_before};
  return result;
}

}  // namespace faultline::scenario
