// The command line. This is the only file that knows CLI11.

#include <CLI/CLI.hpp>
#include <charconv>

#include "core/settings/names.hpp"
#include "core/settings/text.hpp"
#include "scenarios/model/units.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/node_commands.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/tool.hpp"
#include "tools/cli/workers.hpp"

namespace faultline::cli {
namespace {

constexpr unsigned max_jobs = 512;

/// Strictly decimal, where CLI11 would take "010" for 8.
std::uint64_t parse_number(std::string_view option, std::string_view text, std::uint64_t min = 0,
                           std::uint64_t max = UINT64_MAX) {
  const char* const end = text.data() + text.size();
  std::uint64_t number = 0;
  const auto read = std::from_chars(text.data(), end, number);
  if (read.ec != std::errc() || read.ptr != end || number < min || number > max) {
    throw UsageError(fmt::format("{}: expected a whole number from {} to {}, found {}", option, min,
                                 max, quote(text)));
  }
  return number;
}

SeedRange parse_seed_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) {
    throw UsageError("--seeds: expected a range such as 1..100, found " + quote(text));
  }
  const std::uint64_t first = parse_number("--seeds", text.substr(0, dots));
  return {first, parse_number("--seeds", text.substr(dots + 2), first)};
}

std::uint64_t parse_memory(std::string_view text) {
  const auto bytes = scenario::parse_bytes(text);
  if (bytes && *bytes >= 1e6 && *bytes <= 1e15) return static_cast<std::uint64_t>(*bytes);
  throw UsageError("--max-memory: expected a size such as 16GiB, from 1MB up, found " +
                   quote(text));
}

LogLevel parse_log_level(std::string_view text) {
  if (const auto level = value_in(log_levels, text)) return *level;
  throw UsageError("--log: unknown level " + quote(text) + suggestion(text, names_in(log_levels)));
}

/// An option that takes one value, and hands it to `take` each time that it is given.
CLI::Option* add_value(CLI::App& command, const char* option, const char* placeholder,
                       const char* help, const std::function<void(const std::string&)>& take) {
  return command.add_option(option, CLI::callback_t(), help)->type_name(placeholder)->each(take);
}

void add_seed_options(CLI::App& command, std::optional<SeedRange>& seeds) {
  CLI::Option* one = add_value(command, "--seed", "N", "The seed; by default the scenario's, or 1",
                               [&seeds](const std::string& text) {
                                 const std::uint64_t seed = parse_number("--seed", text);
                                 seeds = {seed, seed};
                               });
  add_value(command, "--seeds", "A..B", "Every seed from A to B",
            [&seeds](const std::string& text) { seeds = parse_seed_range(text); })
      ->excludes(one);
}

void add_output_options(CLI::App& command, RunArguments& run) {
  command.add_flag("--json", run.json, "Print one JSON document, and nothing else, on stdout");
  add_value(command, "--junit", "FILE", "Write JUnit XML",
            [&run](const std::string& path) { run.junit_path = path; });
  add_value(command, "--history", "FILE", "Write one run's client history as JSON Lines",
            [&run](const std::string& path) { run.history_path = path; });
  const auto log = [&run]() -> LogRequest& { return run.log ? *run.log : run.log.emplace(); };
  add_value(command, "--log", "LEVEL", "Print nodes' logs on stderr: debug, info, warning or error",
            [log](const std::string& level) { log().level = parse_log_level(level); });
  add_value(command, "--node", "NAME", "Print the log of this node only",
            [log](const std::string& node) { log().node = node; });
}

CLI::App* add_run_command(CLI::App& app, RunArguments& run) {
  CLI::App* command = app.add_subcommand("run", "Simulate scenarios and judge them");
  command->add_option("SCENARIO", run.scenarios, "A file, a folder or a built-in name")
      ->type_name("");
  add_seed_options(*command, run.seeds);
  add_value(*command, "--set", "KEY=VALUE", "Change a key or a Kafka setting; may be repeated",
            [&run](const std::string& assignment) { run.overrides.push_back(assignment); })
      ->take_all();
  run.jobs = std::min(available_cores(), max_jobs);
  add_value(*command, "-j,--jobs", "J",
            "Worker processes; by default one a core. 0 uses none, for a debugger",
            [&run](const std::string& text) {
              run.jobs = static_cast<unsigned>(parse_number("--jobs", text, 0, max_jobs));
            });
  add_value(*command, "--max-memory", "SIZE", "The most that one run may use; by default 8GiB",
            [&run](const std::string& text) { run.max_memory_bytes = parse_memory(text); });
  add_output_options(*command, run);
  return command;
}

void add_override_option(CLI::App& command, const char* help, std::vector<std::string>& overrides) {
  add_value(command, "--override", "KEY=VALUE", help, [&overrides](const std::string& assignment) {
    overrides.push_back(assignment);
  })->take_all();
}

CLI::App* add_node_command(CLI::App& app, const char* name, const char* help, const char* file_help,
                           NodeArguments& node) {
  CLI::App* command = app.add_subcommand(name, help);
  add_value(*command, "FILE", "", file_help,
            [&node](const std::string& path) { node.file = path; });
  add_override_option(*command, "Change a setting; may be repeated", node.overrides);
  add_value(*command, "--log", "LEVEL", "The least that is logged: debug, info, warning or error",
            [&node](const std::string& level) { node.log_level = parse_log_level(level); });
  return command;
}

CLI::App* add_cluster_command(CLI::App& app, ClusterArguments& cluster) {
  CLI::App* command = app.add_subcommand("cluster", "Run a real cluster on this machine");
  const auto add_count = [command](const char* option, const char* help, int max,
                                   std::optional<int>& count) {
    add_value(*command, option, "N", help, [option, max, &count](const std::string& text) {
      count = static_cast<int>(parse_number(option, text, 1, max));
    });
  };
  add_count("--brokers", "Brokers; at first 3", max_cluster_brokers, cluster.brokers);
  add_count("--zookeepers", "ZooKeeper servers; at first 3", max_cluster_zookeepers,
            cluster.zookeepers);
  add_count("--port", "The first broker's port; at first 9092", UINT16_MAX, cluster.port);
  add_value(*command, "--dir", "DIR", "Keeps data, ports and logs; by default faultline-cluster",
            [&cluster](const std::string& path) {
              if (path.empty()) throw UsageError("--dir: expected a directory");
              cluster.directory = path;
            });
  add_override_option(*command, "Change a setting of every broker; may be repeated",
                      cluster.overrides);
  return command;
}

void add_tool_command(CLI::App& app, const Tool& tool, ToolArguments& arguments) {
  CLI::App* command = app.add_subcommand(tool.name, tool.summary);
  command->footer("Exit status: 0 done, 1 the cluster refused or did not answer, 2 bad input.");
  for (const auto options : {std::span<const ToolOption>(connection_options), tool.options}) {
    for (const auto& [option, placeholder, help] : options) {
      const auto take = [&arguments, name = option](const std::string& value) {
        arguments.add(name, value);
      };
      if (placeholder != nullptr) {
        add_value(*command, option, placeholder, help, take)->take_all();
      } else {
        command->add_flag_callback(option, [take] { take(""); }, help);
      }
    }
  }
}

void refuse_leftovers(const CLI::App& command) {
  for (const std::string& word : command.remaining()) {
    if (word == "--") continue;
    const bool is_option = word.starts_with('-');
    std::vector<std::string> known;
    if (is_option) {
      for (const CLI::Option* option : command.get_options()) {
        if (option->nonpositional()) known.push_back(option->get_name());
      }
    } else {
      for (const CLI::App* sub : command.get_subcommands({})) known.push_back(sub->get_name());
    }
    if (known.empty()) throw UsageError("unexpected argument " + quote(word));
    const std::vector<std::string_view> names(known.begin(), known.end());
    throw UsageError(fmt::format("unknown {} {}{}", is_option ? "option" : "command", quote(word),
                                 suggestion(word.substr(0, word.find('=')), names)));
  }
}

ExitCode dispatch(int argc, char** argv) {
  CLI::App app("Runs a Kafka cluster through failures in a deterministic simulator.", "faultline");
  app.footer("Exit status: 0 all held, 1 a check failed, 2 bad input, 3 internal error or limit.");
  app.set_version_flag("--version", "faultline " FAULTLINE_VERSION);
  app.require_subcommand(0, 1);
  app.allow_extras();

  RunArguments run_arguments;
  const CLI::App* run = add_run_command(app, run_arguments);
  std::optional<std::string> built_in;
  CLI::App* scenarios =
      app.add_subcommand("scenarios", "List the built-in scenarios, or print one to start from");
  add_value(*scenarios, "NAME", "", "The scenario to print",
            [&built_in](const std::string& name) { built_in = name; });
  bool listing_as_json = false;
  scenarios->add_flag("--json", listing_as_json, "Print one JSON document, without comments");
  NodeArguments node_arguments;
  const CLI::App* broker = add_node_command(
      app, "broker", "Run a real broker",
      "server.properties; with none, a one-node Kafka on 127.0.0.1:9092", node_arguments);
  const CLI::App* zookeeper =
      add_node_command(app, "zookeeper", "Run a real ZooKeeper server",
                       "zoo.cfg; with none, one server on 127.0.0.1:2181", node_arguments);
  ClusterArguments cluster_arguments;
  const CLI::App* cluster = add_cluster_command(app, cluster_arguments);
  const std::array tools{&topics_tool, &produce_tool, &consume_tool, &groups_tool, &configs_tool};
  ToolArguments tool_arguments;
  for (const Tool* tool : tools) add_tool_command(app, *tool, tool_arguments);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::held;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (const Tool* tool : tools) tool->refuse_absent(app.get_subcommand(tool->name)->remaining());
  refuse_leftovers(app);
  for (const CLI::App* command : app.get_subcommands()) refuse_leftovers(*command);

  if (run->parsed()) return run_command(run_arguments);
  if (scenarios->parsed()) return scenarios_command(built_in, listing_as_json);
  if (broker->parsed()) return broker_command(node_arguments);
  if (zookeeper->parsed()) return zookeeper_command(node_arguments);
  if (cluster->parsed()) return cluster_command(cluster_arguments);
  for (const Tool* tool : tools) {
    if (!app.got_subcommand(tool->name)) continue;
    tool->run(tool_arguments);
    return ExitCode::held;
  }
  return demo_command();
}

}  // namespace
}  // namespace faultline::cli

int main(int argc, char** argv) {
  using namespace faultline::cli;
  try {
    return static_cast<int>(dispatch(argc, argv));
  } catch (const UsageError& error) {
    print_error(error.what());
    return static_cast<int>(ExitCode::bad_input);
  } catch (const ToolError& error) {
    print_error(error.what());
    return static_cast<int>(ExitCode::check_failed);
  } catch (const std::exception& error) {
    print_error(error.what());
    return static_cast<int>(ExitCode::internal_error);
  }
}
