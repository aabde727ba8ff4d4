#include <algorithm>
#include <memory>

#include "chaos/hunt/answer.hpp"
#include "chaos/plan.hpp"
#include "reports/history_writer.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/replay.hpp"
#include "reports/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/scenario_sources.hpp"
#include "tools/cli/simulate.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

using scenario::Loaded;
using scenario::RunResult;

/// Every result is kept until the reports are written.
constexpr std::uint64_t max_runs = 1'000'000;

struct PlannedRun {
  const Loaded* file;
  std::uint64_t seed;
  Defect defect;
};

/// In order of seed, and for one seed in the order that the scenarios were given.
std::vector<PlannedRun> plan_runs(const std::vector<Loaded>& scenarios,
                                  const RunArguments& arguments) {
  const std::optional<SeedRange>& seeds = arguments.seeds;
  const std::uint64_t further_seeds = seeds ? seeds->last - seeds->first : 0;
  if (further_seeds >= max_runs / scenarios.size()) {
    throw UsageError(fmt::format("--seeds: more runs than the limit of {}", max_runs));
  }
  std::vector<PlannedRun> runs;
  for (std::uint64_t step = 0; step <= further_seeds; ++step) {
    for (const Loaded& each : scenarios) {
      runs.push_back({&each, seeds ? seeds->first + step : each.scenario.seed,
                      arguments.defect.value_or(each.defect)});
    }
  }
  return runs;
}

struct OutputFiles {
  std::optional<OutputFile> junit;
  std::optional<OutputFile> history;
};

OutputFiles open_outputs(const RunArguments& arguments, const std::vector<Loaded>& scenarios) {
  std::vector<std::string> in_use;
  for (const Loaded& each : scenarios) in_use.push_back(each.scenario.source);
  OutputFiles files;
  files.junit = open_output("--junit", arguments.junit_path, in_use);
  files.history = open_output("--history", arguments.history_path, in_use);
  if (files.junit) files.junit->clear();
  if (files.history) files.history->clear();
  return files;
}

/// In a worker. The scenario's chaos is drawn from the seed.
std::string perform(const PlannedRun& run, const std::optional<LogRequest>& log,
                    std::optional<OutputFile>& history) {
  scenario::RunOptions options = run_options(run.defect, log);
  std::optional<report::HistoryWriter> writer;
  if (history) options.history = &writer.emplace(history->stream());
  const RunResult result =
      scenario::run(chaos::plan_faults(run.file->scenario, run.seed), run.seed, options);
  writer.reset();
  if (history) history->flush();
  return scenario::pack(result);
}

/// Takes the runs' outcomes in order, and shows them as they come.
class Tally {
 public:
  Tally(std::size_t runs, const RunArguments& arguments)
      : prints_lines_(runs > 1 && !arguments.json), progress_(runs, !arguments.log) {}

  void add(const PlannedRun& run, const chaos::WorkerOutcome& outcome) {
    progress_.hide();
    auto answer = chaos::read_answer<RunResult>(outcome);
    RunResult& result = results_.emplace_back(
        answer ? std::move(*answer)
               : unfinished_result(run.file->scenario, run.seed, run.defect, answer.error()));
    if (run.defect == Defect::none && run.file->defect != Defect::none) result.defect = "none";
    if (!answer) {
      print_error(
          fmt::format("{}: {}", report::replay_command(result), result.violations.front().message));
      exit_code_ = ExitCode::internal_error;
    }
    if (!result.passed()) {
      ++failures_;
      exit_code_ = std::max(exit_code_, ExitCode::check_failed);
    }
    if (prints_lines_) print(report::run_line(result, stdout_colour()));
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

ExitCode run_scenarios(const RunArguments& arguments) {
  if (arguments.scenarios.empty()) {
    throw UsageError("run needs a file, a folder, or a name from `faultline scenarios`");
  }
  const std::vector<Loaded> scenarios = load_scenarios(arguments.scenarios, arguments.overrides);
  const std::vector<PlannedRun> runs = plan_runs(scenarios, arguments);
  if (runs.size() > 1 && (arguments.history_path || arguments.log)) {
    throw UsageError(fmt::format("{} follows one run, and this command has {}",
                                 arguments.history_path ? "--history" : "--log", runs.size()));
  }
  if (arguments.log) check_log_request(*arguments.log, scenarios.front().scenario);
  OutputFiles files = open_outputs(arguments, scenarios);

  Tally tally(runs.size(), arguments);
  chaos::run_in_workers(
      runs.size(), arguments.limits,
      [&](std::size_t index) { return perform(runs[index], arguments.log, files.history); },
      [&](std::size_t index, const chaos::WorkerOutcome& outcome) {
        tally.add(runs[index], outcome);
        return true;
      });

  const std::vector<RunResult>& results = tally.finish();
  print(closing_report(results, arguments.json));
  if (files.junit) {
    files.junit->stream() << report::junit_document(results);
    files.junit->flush();
  }
  return tally.exit_code();
}

Command run_command() {
  const auto run = std::make_shared<RunArguments>();
  return {"run",
          "Simulate scenarios and judge them",
          {list_option("SCENARIO", "", "A file, a folder or a built-in name", run->scenarios),
           seed_option("The seed; by default the scenario's, or 1", run->seeds),
           seeds_option("Every seed from A to B", run->seeds), set_option(run->overrides),
           defect_option(run->defect), jobs_option(run->limits), memory_option(run->limits),
           json_option(run->json), junit_option(run->junit_path),
           text_option("--history", "FILE", "Write one run's client history as JSON Lines",
                       run->history_path),
           log_option(run->log), node_option(run->log)},
          [run] { return run_scenarios(*run); }};
}

}  // namespace faultline::cli
