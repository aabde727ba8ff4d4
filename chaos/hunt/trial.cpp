#include "chaos/hunt/trial.hpp"

#include "chaos/hunt/recheck.hpp"
#include "core/settings/names.hpp"
#include "scenarios/checks/transfer.hpp"

namespace faultline::chaos {
namespace {

constexpr Named<WorkerFailure::Kind> mishaps[] = {
    {"crash", WorkerFailure::Kind::crash},
    {"error", WorkerFailure::Kind::error},
    {"out of memory", WorkerFailure::Kind::out_of_memory},
    {"hang", WorkerFailure::Kind::hang},
};

}  // namespace

std::string run_trial(const Simulator& simulator, const scenario::Scenario& scenario, Defect defect,
                      Runs runs) {
  Trial trial;
  scenario::ProbeHits hits;
  const WatchedRun run = [&](const sim::StepWatcher& watcher) {
    hits.clear();
    trial.result =
        simulator(scenario, scenario.seed, {.defect = defect, .probes = &hits, .on_step = watcher});
    return trial.result;
  };
  if (runs == Runs::once) {
    run(nullptr);
  } else {
    trial.difference = first_difference(run).value_or("");
  }
  for (const auto& [probe, count] : hits) trial.probes.push_back({probe, count});
  return scenario::pack(trial);
}

scenario::Violation unfinished(const WorkerFailure& failure) {
  return {
      .check = scenario::CheckName::assertion,
      .clause = std::string(name_in(mishaps, failure.kind)),
      .message = "the run did not finish: " + failure.reason,
      .advice = "Unless the scenario is just too large for a limit, this is a bug in Faultline"};
}

scenario::Violation unrepeatable(const Trial& trial) {
  return {.check = scenario::CheckName::assertion,
          .clause = "nondeterminism",
          .message = trial.difference,
          .advice =
              "A seed has to repeat exactly, so this is a bug in Faultline. The time is as "
              "--log gives it"};
}

}  // namespace faultline::chaos
