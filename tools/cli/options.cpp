#include "tools/cli/options.hpp"

#include <algorithm>
#include <charconv>

#include "core/settings/text.hpp"
#include "scenarios/model/defects.hpp"
#include "scenarios/model/units.hpp"

namespace faultline::cli {
namespace {

constexpr unsigned max_jobs = 512;

SeedRange parse_seed_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) {
    throw UsageError("--seeds: expected a range such as 1..100, found " + quote(text));
  }
  const std::uint64_t first = parse_number("--seeds", text.substr(0, dots));
  const std::string_view last = text.substr(dots + 2);
  return {first, last.empty() ? UINT64_MAX : parse_number("--seeds", last, first)};
}

std::uint64_t parse_memory(std::string_view text) {
  const auto bytes = scenario::parse_bytes(text);
  if (bytes && *bytes >= 1e6 && *bytes <= 1e15) return static_cast<std::uint64_t>(*bytes);
  throw UsageError("--max-memory: expected a size such as 16GiB, from 1MB up, found " +
                   quote(text));
}

Defect parse_defect(std::string_view text) {
  if (text == "none") return Defect::none;
  if (const auto defect = value_in(scenario::defects, text)) return *defect;
  throw UsageError("--defect: unknown defect " + quote(text) +
                   suggestion(text, names_in(scenario::defects)));
}

LogRequest& requested(std::optional<LogRequest>& log) { return log ? *log : log.emplace(); }

}  // namespace

chaos::WorkerLimits default_limits() {
  return {.jobs = std::min(chaos::available_cores(), max_jobs),
          .memory_bytes = std::uint64_t{8} << 30};
}

/// Strictly decimal, where CLI11 would take "010" for 8.
std::uint64_t parse_number(std::string_view option, std::string_view text, std::uint64_t min,
                           std::uint64_t max) {
  const char* const end = text.data() + text.size();
  std::uint64_t number = 0;
  const auto read = std::from_chars(text.data(), end, number);
  if (read.ec != std::errc() || read.ptr != end || number < min || number > max) {
    throw UsageError(fmt::format("{}: expected a whole number from {} to {}, found {}", option, min,
                                 max, quote(text)));
  }
  return number;
}

Duration parse_time(std::string_view option, std::string_view text, Duration min) {
  const auto time = scenario::parse_duration(text);
  if (time && *time >= min) return *time;
  throw UsageError(fmt::format("{}: expected a duration such as 90s or 10m, from {} up, found {}",
                               option, scenario::format_duration(min), quote(text)));
}

LogLevel parse_log_level(std::string_view text) {
  if (const auto level = value_in(log_levels, text)) return *level;
  throw UsageError("--log: unknown level " + quote(text) + suggestion(text, names_in(log_levels)));
}

Option flag_option(const char* name, const char* help, bool& given) {
  return {name, nullptr, help, [&given](const std::string&) { given = true; }};
}

Option text_option(const char* name, const char* placeholder, const char* help,
                   std::optional<std::string>& text) {
  return {name, placeholder, help, [&text](const std::string& value) { text = value; }};
}

Option list_option(const char* name, const char* placeholder, const char* help,
                   std::vector<std::string>& texts) {
  return {.name = name,
          .placeholder = placeholder,
          .help = help,
          .take = [&texts](const std::string& value) { texts.push_back(value); },
          .repeats = true};
}

Option seed_option(const char* help, std::optional<SeedRange>& seeds) {
  return {"--seed", "N", help, [&seeds](const std::string& text) {
            const std::uint64_t seed = parse_number("--seed", text);
            seeds = {seed, seed};
          }};
}

Option seeds_option(const char* help, std::optional<SeedRange>& seeds) {
  return {.name = "--seeds",
          .placeholder = "A..B",
          .help = help,
          .take = [&seeds](const std::string& text) { seeds = parse_seed_range(text); },
          .excludes = "--seed"};
}

Option set_option(std::vector<std::string>& overrides) {
  return list_option("--set", "KEY=VALUE", "Change a key or a Kafka setting; may be repeated",
                     overrides);
}

Option defect_option(std::optional<Defect>& defect) {
  return {"--defect", "NAME", "Switch on one of `faultline defects`; none turns a file's off",
          [&defect](const std::string& text) { defect = parse_defect(text); }};
}

Option jobs_option(chaos::WorkerLimits& limits) {
  return {"-j,--jobs", "J", "Worker processes; by default one a core. 0 uses none, for a debugger",
          [&limits](const std::string& text) {
            limits.jobs = static_cast<unsigned>(parse_number("--jobs", text, 0, max_jobs));
          }};
}

Option memory_option(chaos::WorkerLimits& limits) {
  return {"--max-memory", "SIZE", "The most that one run may use; by default 8GiB",
          [&limits](const std::string& text) { limits.memory_bytes = parse_memory(text); }};
}

Option json_option(bool& json) {
  return flag_option("--json", "Print one JSON document, and nothing else, on stdout", json);
}

Option junit_option(std::optional<std::string>& path) {
  return text_option("--junit", "FILE", "Write JUnit XML", path);
}

Option history_option(std::optional<std::string>& path) {
  return text_option("--history", "FILE", "Write one run's client history as JSON Lines", path);
}

Option html_option(std::optional<std::string>& path) {
  return text_option("--html", "FILE", "Write a web page that works offline", path);
}

Option trace_option(std::optional<std::string>& path) {
  return text_option("--trace", "FILE", "Write one run's timeline for ui.perfetto.dev", path);
}

Option log_option(std::optional<LogRequest>& log) {
  return {"--log", "LEVEL", "Print nodes' logs on stderr: debug, info, warning or error",
          [&log](const std::string& level) { requested(log).level = parse_log_level(level); }};
}

Option node_option(std::optional<LogRequest>& log) {
  return {"--node", "NAME", "Print the log of this node only",
          [&log](const std::string& node) { requested(log).node = node; }};
}

}  // namespace faultline::cli
