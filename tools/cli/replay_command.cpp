#include <memory>

#include "chaos/hunt/answer.hpp"
#include "chaos/plan.hpp"
#include "reports/rerun.hpp"
#include "scenarios/model/defects.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/scenario_sources.hpp"
#include "tools/cli/simulate.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

struct ReplayArguments {
  std::optional<std::string> file;
  std::vector<std::string> overrides;
  std::optional<Defect> defect;
  std::optional<Duration> until;
  std::optional<LogRequest> log;
  chaos::WorkerLimits limits = default_limits();
  bool json = false;
};

/// --defect changes the file's `defect` as --set would, so that both count as edits.
scenario::Loaded load_repro(const std::string& path, const ReplayArguments& arguments) {
  std::vector<std::string> overrides = arguments.overrides;
  if (const auto defect = arguments.defect) {
    overrides.push_back("defect=" +
                        (*defect == Defect::none ? "null" : scenario::defect_name(*defect)));
  }
  return accept_scenario(scenario::load(read_scenario_text(path), path, overrides));
}

/// In a worker.
std::string rerun_file(const scenario::Loaded& file, const ReplayArguments& arguments) {
  const std::uint64_t seed = file.scenario.seed;
  const scenario::Scenario planned = chaos::plan_faults(file.scenario, seed);
  const scenario::RunOptions options = run_options(file.defect, arguments.log);
  if (!arguments.until) {
    return scenario::pack(scenario::Inspection{.result = scenario::run(planned, seed, options)});
  }
  return scenario::pack(scenario::inspect(planned, seed, *arguments.until, options));
}

ExitCode status_of(const report::Rerun& rerun) {
  if (match_of(rerun) == report::HashMatch::differs) return ExitCode::internal_error;
  return !rerun.result || rerun.result->passed() ? ExitCode::held : ExitCode::check_failed;
}

ExitCode run_replay(const ReplayArguments& arguments) {
  if (!arguments.file) throw UsageError("replay needs a repro file, as `faultline hunt` writes");
  const scenario::Loaded file = load_repro(*arguments.file, arguments);
  if (arguments.log) check_log_request(*arguments.log, file.scenario);

  const chaos::WorkerOutcome outcome =
      chaos::run_in_worker(arguments.limits, [&] { return rerun_file(file, arguments); });
  const auto inspection = chaos::read_answer<scenario::Inspection>(outcome);
  report::Rerun rerun{.version = FAULTLINE_VERSION};
  if (inspection) {
    rerun.stamp = file.stamp;
    if (!inspection->stopped) rerun.result = inspection->result;
    if (arguments.until) rerun.snapshot = inspection->snapshot;
  } else {
    rerun.result =
        unfinished_result(file.scenario, file.scenario.seed, file.defect, inspection.error());
  }
  print(arguments.json ? report::rerun_json(rerun) : report::rerun_text(rerun, stdout_colour()));
  return inspection ? status_of(rerun) : ExitCode::internal_error;
}

}  // namespace

Command replay_command() {
  const auto replay = std::make_shared<ReplayArguments>();
  return {"replay",
          "Rerun a repro file, and say whether it ran as it did before",
          {text_option("FILE", "", "The repro file", replay->file),
           {"--until", "T", "Stop this long after time 0, and show each node's state",
            [replay](const std::string& text) { replay->until = parse_time("--until", text, 0s); }},
           set_option(replay->overrides),
           defect_option(replay->defect),
           log_option(replay->log),
           node_option(replay->log),
           jobs_option(replay->limits),
           memory_option(replay->limits),
           json_option(replay->json)},
          [replay] { return run_replay(*replay); }};
}

}  // namespace faultline::cli
