#include <algorithm>
#include <memory>

#include "chaos/hunt/answer.hpp"
#include "chaos/plan.hpp"
#include "reports/history_writer.hpp"
#include "reports/replay.hpp"
#include "reports/text.hpp"
#include "scenarios/real/run_real.hpp"
#include "scenarios/timeline/timeline_recorder.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/run_reports.hpp"
#include "tools/cli/scenario_sources.hpp"
#include "tools/cli/simulate.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

using scenario::Loaded;
using scenario::RunResult;
using WatchedRun = scenario::WithTimeline<RunResult>;

/// Every result is kept until the reports are written.
constexpr std::uint64_t max_runs = 1'000'000;

struct PlannedRun {
  const Loaded* file;
  std::uint64_t seed;
  Defect defect;
  bool real;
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
                      arguments.defect.value_or(each.defect), arguments.real});
    }
  }
  return runs;
}

void refuse_what_cannot_be_real(const Loaded& file, const RunArguments& arguments) {
  auto obstacle = scenario::obstacle_to_real_run(file.scenario);
  if (arguments.defect.value_or(file.defect) != Defect::none) {
    obstacle = "cannot turn a defect on, as real nodes have no such switches";
  }
  if (obstacle) throw UsageError(fmt::format("{}: --real {}", file.scenario.source, *obstacle));
}

void refuse_what_follows_one_run(const RunArguments& arguments, std::size_t runs) {
  const auto refuse = [runs](std::string_view option) {
    throw UsageError(fmt::format("{} follows one run, and this command has {}", option, runs));
  };
  if (arguments.history_path) refuse("--history");
  if (arguments.trace_path) refuse("--trace");
  if (arguments.log) refuse("--log");
}

/// In a worker. The scenario's chaos is drawn from the seed.
std::string perform(const PlannedRun& run, const std::optional<LogRequest>& log,
                    std::optional<OutputFile>& history, bool with_timeline) {
  scenario::RunOptions options = run_options(run.defect, log);
  std::optional<report::HistoryWriter> writer;
  if (history) options.history = &writer.emplace(history->stream());
  scenario::TimelineRecorder recorder;
  if (with_timeline) options.spectator = recorder.spectator();
  const auto conduct = run.real ? scenario::run_real : scenario::run;
  const RunResult result =
      conduct(chaos::plan_faults(run.file->scenario, run.seed), run.seed, options);
  writer.reset();
  if (history) history->flush();
  return scenario::pack(WatchedRun{result, recorder.timeline()});
}

/// Takes the runs' outcomes in order, and shows them as they come.
class Tally {
 public:
  Tally(std::size_t runs, const RunArguments& arguments)
      : prints_lines_(runs > 1 && !arguments.json), progress_(runs, !arguments.log) {}

  void add(const PlannedRun& run, const chaos::WorkerOutcome& outcome) {
    progress_.hide();
    auto answer = chaos::read_answer<WatchedRun>(outcome);
    if (answer) timeline_ = std::move(answer->timeline);
    RunResult& result = results_.emplace_back(
        answer ? std::move(answer->outcome)
               : unfinished_result(run.file->scenario, run.seed, run.defect, answer.error()));
    if (run.defect == Defect::none && run.file->defect != Defect::none) result.defect = "none";
    result.real = run.real;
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
  /// Of the last run.
  const scenario::Timeline& timeline() const { return timeline_; }
  ExitCode exit_code() const { return exit_code_; }

 private:
  bool prints_lines_;
  Progress progress_;
  std::vector<RunResult> results_;
  scenario::Timeline timeline_;
  std::size_t failures_ = 0;
  ExitCode exit_code_ = ExitCode::held;
};

}  // namespace

ExitCode run_scenarios(const RunArguments& arguments) {
  if (arguments.scenarios.empty()) {
    throw UsageError("run needs a file, a folder, or a name from `faultline scenarios`");
  }
  const std::vector<Loaded> scenarios = load_scenarios(arguments.scenarios, arguments.overrides);
  const std::vector<PlannedRun> runs = plan_runs(scenarios, arguments);
  if (runs.size() > 1) refuse_what_follows_one_run(arguments, runs.size());
  if (arguments.log) check_log_request(*arguments.log, scenarios.front().scenario);
  chaos::WorkerLimits limits = arguments.limits;
  if (arguments.real) {
    for (const Loaded& each : scenarios) refuse_what_cannot_be_real(each, arguments);
    check_scratch_folder();
    // Two at once would measure each other.
    limits.jobs = std::min(limits.jobs, 1U);
    // The limit is on address space, of which each thread reserves much, and nodes inherit it.
    limits.memory_bytes = INT64_MAX;
  }
  std::vector<std::string> sources;
  for (const Loaded& each : scenarios) {
    sources.insert(sources.end(), each.files.begin(), each.files.end());
  }
  RunReports files(arguments, std::move(sources));
  const bool with_timeline = runs.size() == 1 && (files.html || files.trace);

  Tally tally(runs.size(), arguments);
  chaos::run_in_workers(
      runs.size(), limits,
      [&](std::size_t index) {
        return perform(runs[index], arguments.log, files.history, with_timeline);
      },
      [&](std::size_t index, const chaos::WorkerOutcome& outcome) {
        tally.add(runs[index], outcome);
        return true;
      });

  const std::vector<RunResult>& results = tally.finish();
  print(closing_report(results, arguments.json));
  files.write(results, tally.timeline());
  return tally.exit_code();
}

Command run_command() {
  const auto run = std::make_shared<RunArguments>();
  return {"run",
          "Simulate scenarios and judge them",
          {list_option("SCENARIO", "", "A file, a folder or a built-in name", run->scenarios),
           seed_option("The seed; by default the scenario's, or 1", run->seeds),
           seeds_option("Every seed from A to B", run->seeds), set_option(run->overrides),
           flag_option("--real", "Run on real processes of this host, in real time", run->real),
           defect_option(run->defect), jobs_option(run->limits), memory_option(run->limits),
           json_option(run->json), junit_option(run->junit_path), history_option(run->history_path),
           html_option(run->html_path), trace_option(run->trace_path), log_option(run->log),
           node_option(run->log)},
          [run] { return run_scenarios(*run); }};
}

}  // namespace faultline::cli
