#include "scenarios/cluster/run.hpp"

#include <ctime>

#include "scenarios/cluster/simulated/deployment.hpp"
#include "scenarios/cluster/simulated/simulated_cluster.hpp"
#include "scenarios/cluster/survey.hpp"
#include "scenarios/model/defects.hpp"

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

/// The judge cannot know of the switch, so it takes what follows from it for a bug to report.
void own_up_to(Defect defect, RunResult& result) {
  if (defect == Defect::none) return;
  const KnownDefect& known = *std::ranges::find(defects, defect, &KnownDefect::value);
  result.defect = known.name;
  for (Violation& violation : result.violations) {
    if (violation.cause != Cause::bug) continue;
    violation.advice = fmt::format("Your settings forbid this, but the defect {} is on ({}). {}",
                                   known.name, known.origin, known.mistake);
  }
}

/// Thrown from the timer that ends an inspection.
struct TimeToLook {};

/// Takes a snapshot only if there is an `until`.
Inspection simulate(const Scenario& scenario, std::uint64_t seed, const RunOptions& options,
                    std::optional<Duration> until) {
  const Duration cpu_before = cpu_time_used();
  sim::Simulation simulation(seed, network_profile(scenario.cluster.network));
  simulation.watch(options.on_step);
  Judge judge(scenario, seed, [&] { return simulation.now(); }, options.history);
  Survey survey(scenario, judge);
  Witness witness(scenario, until ? static_cast<Observer&>(survey) : judge);
  Lookout lookout(witness.catalog(), witness.state());
  Handle alarm;
  const auto set_alarm = [&] {
    if (until) alarm = simulation.after(*until + 1ns, [] { throw TimeToLook(); });
  };
  const Stage stage{scenario, seed, options, judge, witness, lookout, set_alarm};
  SimulatedCluster cluster(simulation, stage);

  Inspection inspection;
  std::optional<std::string> awaited;
  try {
    awaited = conduct(stage, cluster);
  } catch (const sim::RunFailure& failure) {
    report(failure, judge);
  } catch (const TimeToLook&) {
    inspection.stopped = true;
  }
  if (until) inspection.snapshot = survey.snapshot(cluster, judge, witness);
  RunResult& result = inspection.result = judge.finish();
  if (awaited) result.warnings.push_back("start-up was still waiting for " + *awaited);
  own_up_to(options.defect, result);
  result.trace_hash = simulation.trace_hash();
  result.simulation = {.simulated = simulation.now(),
                       .events = simulation.events(),
                       .messages = simulation.messages(),
                       .cpu = cpu_time_used() - cpu_before};
  return inspection;
}

}  // namespace

RunResult run(const Scenario& scenario, std::uint64_t seed, const RunOptions& options) {
  return simulate(scenario, seed, options, std::nullopt).result;
}

Inspection inspect(const Scenario& scenario, std::uint64_t seed, Duration until,
                   const RunOptions& options) {
  return simulate(scenario, seed, options, until);
}

}  // namespace faultline::scenario
