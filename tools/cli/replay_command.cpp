#include <filesystem>
#include <memory>

#include "chaos/hunt/answer.hpp"
#include "chaos/plan.hpp"
#include "reports/html.hpp"
#include "reports/rerun.hpp"
#include "reports/trace.hpp"
#include "scenarios/model/defects.hpp"
#include "scenarios/timeline/timeline_recorder.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/scenario_sources.hpp"
#include "tools/cli/simulate.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/serve/recording.hpp"

namespace faultline::cli {
namespace {

using WatchedRerun = scenario::WithTimeline<scenario::Inspection>;

struct ReplayArguments {
  std::optional<std::string> file;
  std::vector<std::string> overrides;
  std::optional<Defect> defect;
  std::optional<Duration> until;
  std::optional<LogRequest> log;
  chaos::WorkerLimits limits = default_limits();
  bool json = false;
  std::optional<std::string> html_path;
  std::optional<std::string> trace_path;

  bool need_a_timeline() const { return html_path || trace_path; }
};

/// What is to be run again.
struct Original {
  scenario::Loaded file;
  std::optional<serve::Recording> recording;
};

Original load_recording(const std::string& path, const std::vector<std::string>& overrides,
                        std::optional<Duration> until) {
  const serve::Recording recording = or_refuse(serve::open_recording(path, until));
  scenario::Loaded file = accept_scenario(serve::load(recording.terms, overrides));
  file.stamp.reset();
  if (const auto hash = recording.trace_hash) {
    file.stamp = {recording.terms.version, *hash, /*edited=*/!overrides.empty()};
  }
  return {std::move(file), recording};
}

scenario::JsonNode read_repro(const std::string& path) {
  try {
    return or_refuse(scenario::parse_file(read_scenario_text(path), path));
  } catch (const UsageError& error) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) throw;
    throw UsageError(fmt::format("{}\nNor is it a recording from `faultline serve`", error.what()));
  }
}

/// --defect changes the file's `defect` as --set would, so that both count as edits.
Original load_original(const std::string& path, const ReplayArguments& arguments) {
  std::vector<std::string> overrides = arguments.overrides;
  if (const auto defect = arguments.defect) {
    overrides.push_back("defect=" +
                        (*defect == Defect::none ? "null" : scenario::defect_name(*defect)));
  }
  if (serve::is_recording(path)) return load_recording(path, overrides, arguments.until);
  return {accept_scenario(scenario::load_document(read_repro(path), path, overrides))};
}

scenario::Inspection run_again(const Original& original, const scenario::RunOptions& options,
                               std::optional<Duration> until) {
  const scenario::Scenario& declared = original.file.scenario;
  if (original.recording) return serve::replay(*original.recording, declared, options, until);
  const scenario::Scenario planned = chaos::plan_faults(declared, declared.seed);
  if (until) return scenario::inspect(planned, declared.seed, *until, options);
  return {.result = scenario::run(planned, declared.seed, options)};
}

/// In a worker.
std::string rerun_file(const Original& original, const ReplayArguments& arguments) {
  scenario::RunOptions options = run_options(original.file.defect, arguments.log);
  scenario::TimelineRecorder recorder;
  if (arguments.need_a_timeline()) options.spectator = recorder.spectator();
  const scenario::Inspection inspection = run_again(original, options, arguments.until);
  return scenario::pack(WatchedRerun{inspection, recorder.timeline()});
}

ExitCode status_of(const report::Rerun& rerun) {
  if (match_of(rerun) == report::HashMatch::differs) return ExitCode::internal_error;
  return !rerun.result || rerun.result->passed() ? ExitCode::held : ExitCode::check_failed;
}

ExitCode run_replay(const ReplayArguments& arguments) {
  if (!arguments.file) {
    throw UsageError(
        "replay needs a repro file from `faultline hunt`, or a recording from `serve`");
  }
  if (arguments.until && arguments.need_a_timeline()) {
    throw UsageError("--html and --trace show a whole run, so they cannot go with --until");
  }
  const Original original = load_original(*arguments.file, arguments);
  const scenario::Loaded& file = original.file;
  if (arguments.log) check_log_request(*arguments.log, file.scenario);
  std::vector<std::string> in_use = file.files;
  in_use.push_back(*arguments.file);
  std::optional<OutputFile> html = open_output("--html", arguments.html_path, in_use);
  std::optional<OutputFile> trace = open_output("--trace", arguments.trace_path, in_use);

  const chaos::WorkerOutcome outcome =
      chaos::run_in_worker(arguments.limits, [&] { return rerun_file(original, arguments); });
  auto answer = chaos::read_answer<WatchedRerun>(outcome);
  report::Rerun rerun{.version = FAULTLINE_VERSION};
  scenario::Timeline timeline;
  if (answer) {
    rerun.stamp = file.stamp;
    if (!answer->outcome.stopped) rerun.result = answer->outcome.result;
    if (arguments.until) rerun.snapshot = answer->outcome.snapshot;
    timeline = std::move(answer->timeline);
  } else {
    rerun.result =
        unfinished_result(file.scenario, file.scenario.seed, file.defect, answer.error());
    if (original.recording) rerun.result->recording = original.recording->path;
  }
  print(arguments.json ? report::rerun_json(rerun) : report::rerun_text(rerun, stdout_colour()));
  if (html) html->replace(report::rerun_page(rerun, timeline));
  if (trace) trace->replace(report::trace_document(timeline));
  return answer ? status_of(rerun) : ExitCode::internal_error;
}

}  // namespace

Command replay_command() {
  const auto replay = std::make_shared<ReplayArguments>();
  return {"replay",
          "Rerun a repro file or a recording, and say whether it ran as it did before",
          {text_option("FILE", "", "The repro file or recording", replay->file),
           {"--until", "T", "Stop this long after time 0, and show each node's state",
            [replay](const std::string& text) { replay->until = parse_time("--until", text, 0s); }},
           set_option(replay->overrides),
           defect_option(replay->defect),
           log_option(replay->log),
           node_option(replay->log),
           jobs_option(replay->limits),
           memory_option(replay->limits),
           json_option(replay->json),
           html_option(replay->html_path),
           trace_option(replay->trace_path)},
          [replay] { return run_replay(*replay); }};
}

}  // namespace faultline::cli
