#include <memory>

#include "core/settings/text.hpp"
#include "reports/history_writer.hpp"
#include "reports/json.hpp"
#include "scenarios/checks/wording.hpp"
#include "scenarios/model/write.hpp"
#include "scenarios/timeline/timeline_recorder.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/interruption.hpp"
#include "tools/cli/run_reports.hpp"
#include "tools/cli/scenario_sources.hpp"
#include "tools/cli/simulate.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/serve/child.hpp"
#include "tools/serve/recording.hpp"
#include "tools/serve/server.hpp"

namespace faultline::cli {
namespace {

struct ServeArguments {
  std::optional<std::string> scenario;
  /// The options that `run` has too.
  RunArguments shared;
  std::uint16_t port = 9092;
  std::uint16_t control_port = 0;
  std::optional<std::string> record_path;
  /// None without "--".
  std::optional<std::vector<std::string>> command;
};

Option port_option(const char* name, const char* help, std::uint16_t& port) {
  return {name, "PORT", help, [name, &port](const std::string& text) {
            port = static_cast<std::uint16_t>(parse_number(name, text, 0, UINT16_MAX));
          }};
}

void check_command(const std::vector<std::string>& words) {
  if (words.empty()) throw UsageError("expected a command after --");
  if (const auto obstacle = serve::obstacle_to_running(words.front())) {
    throw UsageError(fmt::format("cannot run {}: {}", quote(words.front()), *obstacle));
  }
}

/// Fills in `terms.scenario`, and returns the file as the user wrote it.
scenario::Loaded take_scenario(const ServeArguments& arguments, serve::Terms& terms) {
  const std::string text = read_scenario_text(terms.source);
  // The file itself is loaded first, so that a message points at what the user wrote.
  scenario::Loaded file =
      accept_scenario(scenario::load_document(or_refuse(scenario::parse_file(text, terms.source)),
                                              terms.source, terms.overrides, terms.use()));
  if (arguments.shared.log) check_log_request(*arguments.shared.log, file.scenario);
  scenario::JsonNode document =
      or_refuse(scenario::self_contained(text, terms.source, terms.overrides));
  if (const auto& seeds = arguments.shared.seeds) {
    document.set("seed", scenario::json_integer(seeds->first));
  }
  terms.scenario = scenario::on_one_line(document);
  return file;
}

serve::Server take_ports(const ServeArguments& arguments, std::int32_t brokers) {
  const int last = arguments.port + brokers - 1;
  if (last > UINT16_MAX) {
    throw UsageError(fmt::format("--port: {} brokers would need ports up to {}", brokers, last));
  }
  if (arguments.port > 0 && arguments.control_port >= arguments.port &&
      arguments.control_port <= last) {
    throw UsageError(
        fmt::format("--control: the brokers take the ports from {} to {}", arguments.port, last));
  }
  try {
    return {brokers, arguments.port, arguments.control_port};
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("{}; --port 0 and --control 0 pick free ports", error.what()));
  }
}

/// Stdout is the command's, or the JSON document's, if there is either.
void announce(const std::string& variables, const ServeArguments& arguments) {
  catch_interruptions();
  if (arguments.command || arguments.shared.json) {
    print_note(trim(variables));
  } else {
    print(variables);
  }
}

ExitCode run_serve(const ServeArguments& arguments) {
  if (!arguments.scenario) {
    throw UsageError("serve needs a file, or a name from `faultline scenarios`");
  }
  const RunArguments& shared = arguments.shared;
  serve::Terms terms{.version = FAULTLINE_VERSION,
                     .source = *arguments.scenario,
                     .overrides = shared.overrides,
                     .until_ended = arguments.command.has_value()};
  const scenario::Loaded written = take_scenario(arguments, terms);
  if (arguments.command) check_command(*arguments.command);
  serve::Server server = take_ports(arguments, written.scenario.cluster.all_brokers());
  terms.ports = server.broker_ports();
  terms.began = std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
  const scenario::Loaded file = or_refuse(serve::load(terms));

  std::vector<std::string> in_use = written.files;
  std::optional<OutputFile> recording = open_output("--record", arguments.record_path, in_use);
  RunReports reports(shared, std::move(in_use));
  if (recording) {
    recording->clear();
    serve::begin_recording(recording->stream(), terms);
  }
  scenario::RunOptions watchers = run_options(file.defect, shared.log);
  std::optional<report::HistoryWriter> history;
  if (reports.history) watchers.history = &history.emplace(reports.history->stream());
  scenario::TimelineRecorder timeline;
  if (reports.html || reports.trace) watchers.spectator = timeline.spectator();

  const auto each_stream = [&](void (OutputFile::*act)()) {
    if (recording) (*recording.*act)();
    if (reports.history) (*reports.history.*act)();
  };
  serve::ServerOptions options{.command = arguments.command.value_or(std::vector<std::string>()),
                               .command_writes_to_stderr = shared.json,
                               .memory_bytes = shared.limits.memory_bytes,
                               .recording = arguments.record_path.value_or("")};
  if (recording) {
    options.on_arrival = [&](const auto& arrival) { serve::record(recording->stream(), arrival); };
  }
  options.on_ready = [&](const std::string& variables) { announce(variables, arguments); };
  options.on_tick = [&] { each_stream(&OutputFile::flush); };
  options.on_fork = [&] {
    each_stream(&OutputFile::mute);
    if (watchers.log) watchers.log = [](const scenario::LogLine&) {};
  };
  const std::vector results{server.serve(file.scenario, terms, watchers, options)};

  if (recording) serve::seal_recording(recording->stream(), results.front().trace_hash);
  each_stream(&OutputFile::flush);
  reports.write(results, timeline.timeline());
  if (server.slipped() >= 1s) {
    print_warning(fmt::format("the simulation fell {} behind the wall clock, so its time ran slow",
                              scenario::duration_text(server.slipped())));
  }
  print(closing_report(results, shared.json));
  return results.front().passed() ? ExitCode::held : ExitCode::check_failed;
}

}  // namespace

Command serve_command() {
  const auto serve = std::make_shared<ServeArguments>();
  RunArguments& shared = serve->shared;
  return {
      .name = "serve",
      .summary = "Put a simulated cluster on real ports, and judge the clients of -- COMMAND...",
      .options = {text_option("SCENARIO", "", "A file or a built-in name", serve->scenario),
                  port_option("--port", "The first broker's; by default 9092. 0 picks free ones",
                              serve->port),
                  port_option("--control", "The control API's; by default a free one",
                              serve->control_port),
                  text_option("--record", "FILE", "Keep what the clients send, for `replay`",
                              serve->record_path),
                  seed_option("The seed; by default the scenario's, or 1", shared.seeds),
                  set_option(shared.overrides), memory_option(shared.limits),
                  json_option(shared.json), junit_option(shared.junit_path),
                  history_option(shared.history_path), html_option(shared.html_path),
                  trace_option(shared.trace_path), log_option(shared.log), node_option(shared.log)},
      .run = [serve] { return run_serve(*serve); },
      .take_command =
          [serve](std::vector<std::string> words) { serve->command = std::move(words); }};
}

}  // namespace faultline::cli
