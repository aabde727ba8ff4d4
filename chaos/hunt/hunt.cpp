#include "chaos/hunt/hunt.hpp"

#include <fmt/core.h>

#include "chaos/hunt/answer.hpp"
#include "chaos/hunt/repro.hpp"
#include "chaos/hunt/shrink.hpp"
#include "chaos/hunt/side_effects.hpp"
#include "scenarios/model/defects.hpp"
#include "scenarios/model/points.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {
namespace {

using scenario::JsonNode;
using scenario::RunResult;
using scenario::Violation;

std::uint64_t faults_listed(const JsonNode& document) {
  const JsonNode* faults = document.find("faults");
  return faults == nullptr ? 0 : faults->children.size();
}

class Hunter {
 public:
  Hunter(const HuntPlan& plan, HuntClient& client) : plan_(plan), client_(client) {
    result_.terms = {.version = plan.version,
                     .scenario = plan.quarry.name(),
                     .checksum = plan.quarry.checksum(),
                     .defect = scenario::defect_name(plan.defect),
                     .shrink_runs = plan.shrink_runs,
                     .recheck = plan.recheck};
    for (const std::string_view probe : scenario::probe_names()) result_.probes.emplace(probe, 0);
  }

  HuntResult hunt() {
    const auto& seeds = plan_.seeds;
    run_in_workers(
        seeds ? seeds->size() : 0, plan_.limits,
        [&](std::size_t index) { return try_seed(seeds->at(index)); },
        [&](std::size_t index, const WorkerOutcome& outcome) {
          take(seeds->at(index), read_answer<Trial>(outcome));
          return !plan_.fail_fast || result_.failures.empty();
        },
        [&] { return pace(Activity::searching); });
    result_.timing.wall = elapsed();
    return std::move(result_);
  }

 private:
  Duration elapsed() const { return std::chrono::steady_clock::now() - started_; }
  bool is_rechecked(std::uint64_t seed) const {
    return plan_.recheck > 0 && seed % plan_.recheck == 0;
  }

  Pace pace(Activity activity) {
    result_.timing.wall = elapsed();
    if (!client_.carry_on(result_, activity)) result_.interrupted = true;
    if (result_.interrupted) return Pace::stop;
    const bool late = activity == Activity::searching && result_.timing.wall >= plan_.time;
    return late ? Pace::wind_down : Pace::go_on;
  }

  /// In a worker.
  std::string try_seed(std::uint64_t seed) const {
    const auto loaded =
        scenario::load_document(plan_.quarry.draw(seed), fmt::format("seed-{}", seed));
    if (!loaded) throw std::runtime_error(loaded.error().message);
    return run_trial(plan_.simulator, loaded->scenario, plan_.defect,
                     is_rechecked(seed) ? Runs::twice : Runs::once);
  }

  void take(std::uint64_t seed, const Result<Trial, WorkerFailure>& trial) {
    result_.seeds.add(seed);
    if (!trial) return fail(seed, {.violation = unfinished(trial.error()), .internal = true}, {});
    const RunResult& run = trial->result;
    result_.measure(run);
    for (const auto& [probe, hits] : trial->probes) result_.probes[probe] += hits;
    if (is_rechecked(seed)) ++result_.rechecked;
    client_.ran(run);
    if (!trial->difference.empty()) {
      fail(seed, {.violation = unrepeatable(*trial), .internal = true}, run);
    } else if (const auto violations = plan_.quarry.failures_of(run); !violations.empty()) {
      fail(seed, {.violation = violations.front()}, run);
    }
  }

  /// `run` is none if it did not finish.
  void fail(std::uint64_t seed, Failure failure, std::optional<RunResult> run) {
    if (Failure* known = result_.find(failure.violation)) return known->add(seed);
    if (!result_.timing.first_find) result_.timing.first_find = elapsed();
    failure.add(seed);
    if (auto document = draw_safely(seed)) {
      failure.faults_before = faults_listed(*document);
      if (!failure.internal) reduce(failure, *document, *run);
      failure.faults_after = faults_listed(*document);
      const auto hash = run ? std::optional(run->trace_hash) : std::nullopt;
      failure.repro = client_.save(repro_name(result_.terms, failure),
                                   repro_text(result_.terms, failure, *document, hash));
    }
    client_.found(result_.failures.emplace_back(std::move(failure)), result_.terms);
  }

  /// In a worker, since it may have been the drawing that crashed.
  std::optional<JsonNode> draw_safely(std::uint64_t seed) const {
    const WorkerOutcome text =
        run_in_worker(plan_.limits, [&] { return scenario::format_json(plan_.quarry.draw(seed)); });
    return text ? std::optional(*scenario::parse_json(*text)) : std::nullopt;
  }

  void reduce(Failure& failure, JsonNode& document, RunResult& run) {
    const Violation original = failure.violation;
    SideEffects side_effects(original, run);
    const Oracle oracle = [&](std::size_t count, const Candidates& candidates) {
      return first_of(count, candidates, plan_.defect, [&](const RunResult& each) {
        return violation_like(original, each) && side_effects.admit(each);
      });
    };
    auto [specimen, runs] =
        shrink(document, run, latitude_for(original), plan_.shrink_runs, oracle);
    failure.violation = *violation_like(original, specimen.result);
    failure.shrink_runs = runs;

    std::vector<scenario::CheckName> allowed = specimen.scenario.expect.allow;
    side_effects.excuse(specimen.result, allowed);
    if (const auto cured = run_without_defect(specimen.scenario)) {
      failure.fails_without_defect = violation_like(original, *cured).has_value();
      side_effects.excuse(*cured, allowed);
    }
    if (!allowed.empty()) set_allowed(specimen.document, allowed);
    document = std::move(specimen.document);
    run = std::move(specimen.result);
  }

  std::optional<Violation> violation_like(const Violation& original, const RunResult& run) const {
    for (const Violation& violation : plan_.quarry.failures_of(run)) {
      if (alike(violation, original)) return violation;
    }
    return std::nullopt;
  }

  std::optional<RunResult> run_without_defect(const scenario::Scenario& repro) {
    if (plan_.defect == Defect::none) return std::nullopt;
    auto only = first_of(
        1, [&](std::size_t) { return repro; }, Defect::none, [](const RunResult&) { return true; });
    return only ? std::optional(std::move(only->result)) : std::nullopt;
  }

  /// `accept` hears of the runs that finish, in order, until it takes one.
  std::optional<Reproduction> first_of(std::size_t count, const Candidates& candidates,
                                       Defect defect,
                                       const std::function<bool(const RunResult&)>& accept) {
    std::optional<Reproduction> found;
    run_in_workers(
        count, plan_.limits,
        [&](std::size_t index) {
          const auto candidate = candidates(index);
          return candidate ? run_trial(plan_.simulator, *candidate, defect) : "";
        },
        [&](std::size_t index, const WorkerOutcome& outcome) {
          auto trial = read_answer<Trial>(outcome);
          if (trial && accept(trial->result)) found = Reproduction{index, std::move(trial->result)};
          return !found;
        },
        [&] { return pace(Activity::shrinking); });
    return found;
  }

  const HuntPlan& plan_;
  HuntClient& client_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  HuntResult result_;
};

}  // namespace

HuntResult hunt(const HuntPlan& plan, HuntClient& client) { return Hunter(plan, client).hunt(); }

}  // namespace faultline::chaos
