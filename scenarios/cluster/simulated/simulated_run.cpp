#include "scenarios/cluster/simulated/simulated_run.hpp"

#include <ctime>

#include "scenarios/cluster/simulated/deployment.hpp"
#include "scenarios/cluster/user_code.hpp"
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

}  // namespace

SimulatedRun::SimulatedRun(const Scenario& scenario, std::uint64_t seed, const RunOptions& options,
                           bool surveyed, const std::vector<Endpoint>& advertised)
    : cpu_before_(cpu_time_used()),
      simulation_(seed, network_profile(scenario.cluster.network)),
      judge_(
          scenario, seed, [this] { return simulation_.now(); }, options.history),
      survey_(scenario, judge_),
      witness_(scenario, surveyed ? static_cast<Observer&>(survey_) : judge_),
      stage_{scenario, seed, options, judge_, witness_, lookout_},
      cluster_(simulation_, stage_, advertised) {
  simulation_.watch(options.on_step);
  stage_.on_time_zero = [this] { gauge_.emplace(stage_.scenario, simulation_, cluster_); };
  stage_.on_time_up = [this] {
    usage_ = gauge_->summary();
    if (stage_.options.usage) *stage_.options.usage = gauge_->by_node();
  };
}

bool SimulatedRun::attempt(const std::function<void()>& part) {
  try {
    part();
    return true;
  } catch (const UserCodeThrew& failure) {
    judge_.application_threw(failure.where, failure.what());
  } catch (const sim::RunFailure& failure) {
    report(failure, judge_);
  }
  return false;
}

RunResult SimulatedRun::finish(const std::optional<std::string>& awaited) {
  RunResult result = judge_.finish();
  if (awaited) result.warnings.push_back("start-up was still waiting for " + *awaited);
  own_up_to(stage_.options.defect, result);
  result.usage = std::move(usage_);
  result.trace_hash = simulation_.trace_hash();
  result.simulation = {.simulated = simulation_.now(),
                       .events = simulation_.events(),
                       .messages = simulation_.messages(),
                       .cross_rack_bytes = simulation_.cross_rack_bytes(),
                       .cpu = cpu_time_used() - cpu_before_};
  return result;
}

}  // namespace faultline::scenario
