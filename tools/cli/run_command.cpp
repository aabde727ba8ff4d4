#include <algorithm>

#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/replay.hpp"
#include "reports/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/scenario_sources.hpp"
#include "tools/cli/simulate.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/workers.hpp"

namespace faultline::cli {
namespace {

using scenario::RunResult;
using scenario::Scenario;

/// Every result is kept until the reports are written.
constexpr std::uint64_t max_runs = 1'000'000;

struct PlannedRun {
  const Scenario* scenario;
  std::uint64_t seed;
};

/// In order of seed, and for one seed in the order that the scenarios were given.
std::vector<PlannedRun> plan_runs(const std::vector<Scenario>& scenarios,
                                  const std::optional<SeedRange>& seeds) {
  const std::uint64_t further_seeds = seeds ? seeds->last - seeds->first : 0;
  if (further_seeds >= max_runs / scenarios.size()) {
    throw UsageError(fmt::format("--seeds: more runs than the limit of {}", max_runs));
  }
  std::vector<PlannedRun> runs;
  for (std::uint64_t step = 0; step <= further_seeds; ++step) {
    for (const Scenario& each : scenarios) {
      runs.push_back({&each, seeds ? seeds->first + step : each.seed});
    }
  }
  return runs;
}

struct OutputFiles {
  std::optional<OutputFile> junit;
  std::optional<OutputFile> history;
};

OutputFiles open_outputs(const RunArguments& arguments, const std::vector<Scenario>& scenarios) {
  std::vector<std::string> in_use;
  for (const Scenario& each : scenarios) in_use.push_back(each.source);
  OutputFiles files;
  if (arguments.junit_path) {
    files.junit.emplace("--junit", *arguments.junit_path, in_use);
    in_use.push_back(*arguments.junit_path);
  }
  if (arguments.history_path) files.history.emplace("--history", *arguments.history_path, in_use);
  if (files.junit) files.junit->clear();
  if (files.history) files.history->clear();
  return files;
}

/// Stands for a run that gave no result, so that every report shows it as a failure.
RunResult unfinished_result(const PlannedRun& run, const std::string& reason) {
  return {.scenario = run.scenario->name,
          .source = run.scenario->source,
          .overrides = run.scenario->overrides,
          .seed = run.seed,
          .behaves_like = std::string(name(run.scenario->cluster.broker.behaves_like)),
          .violations = {{.check = scenario::CheckName::assertion,
                          .message = "the run did not finish: " + reason}}};
}

/// Takes the runs' outcomes in order, and shows them as they come.
class Tally {
 public:
  Tally(std::size_t runs, const RunArguments& arguments)
      : prints_lines_(runs > 1 && !arguments.json), progress_(runs, !arguments.log) {}

  void add(const PlannedRun& run, const WorkerOutcome& outcome) {
    progress_.hide();
    auto result = outcome ? scenario::deserialize_result(*outcome) : std::nullopt;
    if (!result) {
      result =
          unfinished_result(run, outcome ? "its result was cut short" : outcome.error().reason);
      print_error(fmt::format("{}: {}", report::replay_command(*result),
                              result->violations.front().message));
      exit_code_ = ExitCode::internal_error;
    }
    if (!result->passed()) {
      ++failures_;
      exit_code_ = std::max(exit_code_, ExitCode::check_failed);
    }
    if (prints_lines_) print(report::run_line(*result, stdout_colour()));
    results_.push_back(std::move(*result));
    progress_.show(results_.size(), failures_);
  }

  const std::vector<RunResult>& finish() {
    progress_.hide();
    return results_;
  }
  ExitCode exit_code() const { return exit_code_; }

 private:
  bool prints_lines_;
  Progress progress_;
  std::vector<RunResult> results_;
  std::size_t failures_ = 0;
  ExitCode exit_code_ = ExitCode::held;
};

std::string closing_report(const std::vector<RunResult>& results, bool json) {
  if (json) return report::json_document(results, FAULTLINE_VERSION);
  if (results.size() == 1) return report::run_text(results.front(), stdout_colour());
  return report::summary_text(results, stdout_colour());
}

}  // namespace

ExitCode run_command(const RunArguments& arguments) {
  if (arguments.scenarios.empty()) {
    throw UsageError("run needs a file, a folder, or a name from `faultline scenarios`");
  }
  const std::vector<Scenario> scenarios = load_scenarios(arguments.scenarios, arguments.overrides);
  const std::vector<PlannedRun> runs = plan_runs(scenarios, arguments.seeds);
  if (runs.size() > 1 && (arguments.history_path || arguments.log)) {
    throw UsageError(fmt::format("{} follows one run, and this command has {}",
                                 arguments.history_path ? "--history" : "--log", runs.size()));
  }
  if (arguments.log) check_log_request(*arguments.log, scenarios.front());
  OutputFiles files = open_outputs(arguments, scenarios);

  const auto perform = [&](std::size_t index) {
    std::ostream* history = files.history ? &files.history->stream() : nullptr;
    const RunResult result =
        simulate(*runs[index].scenario, runs[index].seed, history, arguments.log);
    if (files.history) files.history->flush();
    return scenario::serialize(result);
  };
  Tally tally(runs.size(), arguments);
  run_in_workers(runs.size(), {arguments.jobs, arguments.max_memory_bytes}, perform,
                 [&](std::size_t index, const auto& outcome) { tally.add(runs[index], outcome); });

  const std::vector<RunResult>& results = tally.finish();
  print(closing_report(results, arguments.json));
  if (files.junit) {
    files.junit->stream() << report::junit_document(results);
    files.junit->flush();
  }
  return tally.exit_code();
}

}  // namespace faultline::cli
