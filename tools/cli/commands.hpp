#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/cli/command.hpp"
#include "tools/cli/options.hpp"

/// The subcommands that simulate, or tell of what can be simulated.
namespace faultline::cli {

Command run_command();
Command serve_command();
Command hunt_command();
Command compare_command();
Command replay_command();
Command merge_command();
Command calibrate_command();
Command scenarios_command();
Command defects_command();

/// What `faultline` does with no arguments.
ExitCode demo_command();

struct RunArguments {
  /// Files, folders and built-in names.
  std::vector<std::string> scenarios;
  std::vector<std::string> overrides;
  /// None runs each scenario's own seed, and with its own defect.
  std::optional<SeedRange> seeds;
  std::optional<Defect> defect;
  chaos::WorkerLimits limits = default_limits();
  bool real = false;
  bool json = false;
  std::optional<std::string> junit_path;
  std::optional<std::string> history_path;
  std::optional<std::string> html_path;
  std::optional<std::string> trace_path;
  std::optional<LogRequest> log;
};

ExitCode run_scenarios(const RunArguments& arguments);

}  // namespace faultline::cli
