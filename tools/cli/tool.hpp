#pragma once

#include <map>
#include <span>
#include <vector>

#include "tools/cli/commands.hpp"

/// The operator tools, which work on a running cluster and take the flags of Kafka's scripts.
namespace faultline::cli {

/// The cluster refused, or could not be reached. Ends the command with ExitCode::check_failed.
class ToolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ToolOption {
  const char* name;
  /// Null for a flag.
  const char* placeholder;
  const char* help;
};

/// An option of Kafka's script that the tool lacks. The nearest name would be bad advice: to
/// --to-current it is --to-offset.
struct AbsentOption {
  const char* name;
  const char* instead;
};

/// The options that were given. Whatever finds them wrong throws UsageError.
class ToolArguments {
 public:
  using Names = std::initializer_list<std::string_view>;

  void add(const std::string& option, const std::string& value);

  bool has(std::string_view option) const { return given_.contains(option); }
  /// Of an option that may be repeated.
  std::vector<std::string> all(std::string_view option) const;
  /// Of an option that has to be given, and only once.
  const std::string& text(std::string_view option) const;
  std::optional<std::int64_t> number(std::string_view option, std::int64_t min,
                                     std::int64_t max = INT32_MAX) const;

  /// The one of `options` that was given.
  std::string_view one_of(Names options) const;
  /// Refuses any of `options` if `context` is not given, so that none is silently ignored.
  void only_with(std::string_view context, Names options) const;
  void exclude(std::string_view option, std::string_view other) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> given_;
};

struct Tool {
  const char* name;
  const char* summary;
  /// Besides `connection_options`.
  std::span<const ToolOption> options;
  void (*run)(const ToolArguments&);
  std::span<const AbsentOption> absent;

  /// Throws UsageError if one of the words is an absent option.
  void refuse_absent(const std::vector<std::string>& words) const;
};

inline constexpr ToolOption connection_options[] = {
    {"--bootstrap-server", "HOST:PORT", "Brokers to ask first, separated by commas"},
    {"--command-config", "FILE", "Client settings, as a .properties file"},
};

extern const Tool topics_tool;
extern const Tool produce_tool;
extern const Tool consume_tool;
extern const Tool groups_tool;
extern const Tool configs_tool;
extern const Tool reassign_tool;
extern const Tool elect_leaders_tool;
extern const Tool delete_records_tool;

std::int64_t parse_integer(std::string_view option, std::string_view text, std::int64_t min,
                           std::int64_t max = INT32_MAX);
/// NAME=VALUE, with the value as it stands.
std::pair<std::string, std::string> parse_assignment(std::string_view option,
                                                     std::string_view text);
std::string checked_topic_name(const std::string& name);

/// What --property says of how lines and records correspond.
class LineProperties {
 public:
  LineProperties(const ToolArguments& arguments, std::span<const std::string_view> known);

  bool flag(std::string_view name, bool by_default = false) const;
  std::optional<std::string> text(std::string_view name) const;

 private:
  std::map<std::string, std::string, std::less<>> given_;
};

}  // namespace faultline::cli
