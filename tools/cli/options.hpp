#pragma once

#include <optional>
#include <string>
#include <vector>

#include "chaos/hunt/workers.hpp"
#include "core/runtime/runtime.hpp"
#include "core/settings/names.hpp"
#include "reports/log_line.hpp"
#include "tools/cli/command.hpp"

/// The options that several commands take, and the values that options take.
namespace faultline::cli {

/// Both ends are included.
struct SeedRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

using report::log_levels;

struct LogRequest {
  LogLevel level = LogLevel::info;
  /// Empty for every node.
  std::string node;
};

/// A worker for each core.
chaos::WorkerLimits default_limits();

// These throw UsageError.

std::uint64_t parse_number(std::string_view option, std::string_view text, std::uint64_t min = 0,
                           std::uint64_t max = UINT64_MAX);
Duration parse_time(std::string_view option, std::string_view text, Duration min);
LogLevel parse_log_level(std::string_view text);

// Each of these fills in its argument, which has to outlive it.

Option flag_option(const char* name, const char* help, bool& given);
Option text_option(const char* name, const char* placeholder, const char* help,
                   std::optional<std::string>& text);
Option list_option(const char* name, const char* placeholder, const char* help,
                   std::vector<std::string>& texts);

Option seed_option(const char* help, std::optional<SeedRange>& seeds);
/// Goes after seed_option. A range without an end runs to the highest seed.
Option seeds_option(const char* help, std::optional<SeedRange>& seeds);
Option set_option(std::vector<std::string>& overrides);
Option defect_option(std::optional<Defect>& defect);
Option jobs_option(chaos::WorkerLimits& limits);
Option memory_option(chaos::WorkerLimits& limits);
Option json_option(bool& json);
Option junit_option(std::optional<std::string>& path);
Option history_option(std::optional<std::string>& path);
Option html_option(std::optional<std::string>& path);
Option trace_option(std::optional<std::string>& path);
Option log_option(std::optional<LogRequest>& log);
Option node_option(std::optional<LogRequest>& log);

}  // namespace faultline::cli
