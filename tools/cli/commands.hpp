#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/runtime/runtime.hpp"
#include "core/settings/names.hpp"

namespace faultline::cli {

/// The process's exit status. Of several, the highest stands.
enum class ExitCode : std::uint8_t {
  held = 0,
  check_failed = 1,
  bad_input = 2,
  internal_error = 3
};

/// Ends the command with ExitCode::bad_input. Any other exception is an internal error.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Both ends are included.
struct SeedRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

inline constexpr Named<LogLevel> log_levels[] = {
    {"debug", LogLevel::debug},
    {"info", LogLevel::info},
    {"warning", LogLevel::warning},
    {"error", LogLevel::error},
};

struct LogRequest {
  LogLevel level = LogLevel::info;
  /// Empty for every node.
  std::string node;
};

struct RunArguments {
  /// Files, folders and built-in names.
  std::vector<std::string> scenarios;
  std::vector<std::string> overrides;
  /// None runs each scenario's own seed.
  std::optional<SeedRange> seeds;
  /// Worker processes. With none, the runs take place in this process.
  unsigned jobs = 1;
  /// For each worker process.
  std::uint64_t max_memory_bytes = std::uint64_t{8} << 30;
  bool json = false;
  std::optional<std::string> junit_path;
  std::optional<std::string> history_path;
  std::optional<LogRequest> log;
};

ExitCode run_command(const RunArguments& arguments);

/// Prints the built-in scenario called `name`, or lists them all.
ExitCode scenarios_command(const std::optional<std::string>& name, bool json);

/// What `faultline` does with no arguments.
ExitCode demo_command();

}  // namespace faultline::cli
