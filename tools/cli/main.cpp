// The command line. This is the only file that knows CLI11.

#include <CLI/CLI.hpp>

#include "core/settings/names.hpp"
#include "core/settings/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/completion.hpp"
#include "tools/cli/node_commands.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/tool.hpp"

namespace faultline::cli {
namespace {

/// An option that takes one value, and hands it to `take` each time that it is given.
CLI::Option* add_value(CLI::App& command, const char* option, const char* placeholder,
                       const char* help, const std::function<void(const std::string&)>& take) {
  return command.add_option(option, CLI::callback_t(), help)->type_name(placeholder)->each(take);
}

void add_command(CLI::App& app, const Command& described) {
  CLI::App* command = app.add_subcommand(described.name, described.summary);
  for (const auto& [name, placeholder, help, take, repeats, excludes] : described.options) {
    CLI::Option* option = placeholder != nullptr
                              ? add_value(*command, name, placeholder, help, take)
                              : command->add_flag_callback(name, [flag = take] { flag(""); }, help);
    if (repeats) option->take_all();
    if (repeats && option->get_positional()) option->expected(1, -1)->allow_extra_args();
    if (excludes != nullptr) option->excludes(excludes);
  }
}

void add_override_option(CLI::App& command, const char* help, std::vector<std::string>& overrides) {
  add_value(command, "--override", "KEY=VALUE", help, [&overrides](const std::string& assignment) {
    overrides.push_back(assignment);
  })->take_all();
}

constexpr const char* node_footer = "Exit status: 0 stopped cleanly, 2 bad input, 3 failed.";

CLI::App* add_node_command(CLI::App& app, const char* name, const char* help, const char* file_help,
                           NodeArguments& node) {
  CLI::App* command = app.add_subcommand(name, help)->footer(node_footer);
  add_value(*command, "FILE", "", file_help,
            [&node](const std::string& path) { node.file = path; });
  add_override_option(*command, "Change a setting; may be repeated", node.overrides);
  add_value(*command, "--log", "LEVEL", "The least that is logged: debug, info, warning or error",
            [&node](const std::string& level) { node.log_level = parse_log_level(level); });
  return command;
}

CLI::App* add_cluster_command(CLI::App& app, ClusterArguments& cluster) {
  CLI::App* command = app.add_subcommand("cluster", "Run a real cluster on this machine");
  command->footer(node_footer);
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
  command->footer(
      "Exit status: 0 done, 1 the cluster refused or did not answer, 2 bad input, 3 failed.");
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

Syntax syntax_of(const CLI::App& command) {
  Syntax syntax{.name = command.get_name(), .summary = command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    const std::vector<std::string>& letters = option->get_snames();
    syntax.parameters.push_back(
        {option->get_name(), letters.empty() ? "" : '-' + letters.front(),
         option->nonpositional() ? option->get_type_name() : option->get_name(),
         option->get_description()});
  }
  for (const CLI::App* sub : command.get_subcommands({}))
    syntax.commands.push_back(syntax_of(*sub));
  return syntax;
}

/// Returns how many of the arguments are left for the parser.
int hand_over_command_line(std::span<const Command> commands, int argc, char** argv) {
  char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  if (dashes == argv + argc) return argc;
  const auto command = std::ranges::find(commands, std::string_view(argv[1]), &Command::name);
  if (command == commands.end() || !command->take_command) return argc;
  command->take_command({dashes + 1, argv + argc});
  return static_cast<int>(dashes - argv);
}

ExitCode dispatch(int argc, char** argv) {
  CLI::App app("Runs a Kafka cluster through failures in a deterministic simulator.", "faultline");
  app.footer("Exit status: 0 all held, 1 a check failed, 2 bad input, 3 internal error or limit.");
  app.set_version_flag("--version", "faultline " FAULTLINE_VERSION);
  app.require_subcommand(0, 1);
  app.allow_extras();

  const std::array commands{run_command(),       serve_command(),     hunt_command(),
                            compare_command(),   replay_command(),    merge_command(),
                            calibrate_command(), scenarios_command(), defects_command(),
                            schema_command(),    completion_command()};
  for (const Command& command : commands) add_command(app, command);
  app.get_subcommand("compare")->footer(
      "Exit status: 0 compared, whatever the checks say, 2 bad input, 3 internal error or limit.");
  NodeArguments node_arguments;
  const CLI::App* broker = add_node_command(
      app, "broker", "Run a real broker",
      "server.properties; with none, a one-node Kafka on 127.0.0.1:9092", node_arguments);
  const CLI::App* zookeeper =
      add_node_command(app, "zookeeper", "Run a real ZooKeeper server",
                       "zoo.cfg; with none, one server on 127.0.0.1:2181", node_arguments);
  ClusterArguments cluster_arguments;
  const CLI::App* cluster = add_cluster_command(app, cluster_arguments);
  const std::array tools{&topics_tool,  &produce_tool,  &consume_tool,       &groups_tool,
                         &configs_tool, &reassign_tool, &elect_leaders_tool, &delete_records_tool};
  ToolArguments tool_arguments;
  for (const Tool* tool : tools) add_tool_command(app, *tool, tool_arguments);

  // The shells' scripts call this with half a command line, which the parser would refuse.
  if (argc > 1 && std::string_view(argv[1]) == "complete") {
    print(completions(syntax_of(app), std::vector<std::string>(argv + 2, argv + argc)));
    return ExitCode::held;
  }
  try {
    app.parse(hand_over_command_line(commands, argc, argv), argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::held;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (const Tool* tool : tools) tool->refuse_absent(app.get_subcommand(tool->name)->remaining());
  refuse_leftovers(app);
  for (const CLI::App* command : app.get_subcommands()) refuse_leftovers(*command);

  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return command.run();
  }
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
