#include "scenarios/cluster/run.hpp"

#include "scenarios/cluster/simulated/simulated_run.hpp"
#include "scenarios/cluster/user_code.hpp"

namespace faultline::scenario {
namespace {

/// Thrown from the timer that ends an inspection.
struct TimeToLook {};

/// Takes a snapshot only if there is an `until`.
Inspection simulate(const Scenario& scenario, std::uint64_t seed, const RunOptions& options,
                    std::optional<Duration> until) {
  FAULTLINE_ASSERT(options.user_code != nullptr || !scenario.needs_user_code(),
                   "{} names processes or checks, and their code is missing", scenario.name);
  SimulatedRun run(scenario, seed, options, /*surveyed=*/until.has_value());
  Stage& stage = run.stage();
  Handle alarm;
  stage.on_time_zero = [&, start_measuring = stage.on_time_zero] {
    start_measuring();
    if (until) alarm = run.simulation().after(*until + 1ns, [] { throw TimeToLook(); });
  };

  Inspection inspection;
  std::optional<std::string> awaited;
  try {
    run.attempt([&] {
      awaited = conduct(stage, run.cluster());
      if (!awaited && options.user_code != nullptr) options.user_code->check(stage);
    });
  } catch (const TimeToLook&) {
    inspection.stopped = true;
  }
  if (until) inspection.snapshot = run.snapshot();
  inspection.result = run.finish(awaited);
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
