#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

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

struct Option {
  /// "--seed", "-j,--jobs", or for a positional argument "FILE".
  const char* name;
  /// For its value in the help. Null for a flag, which has none.
  const char* placeholder;
  const char* help;
  /// Throws UsageError.
  std::function<void(const std::string& value)> take;
  bool repeats = false;
  /// An earlier option that cannot be given with it.
  const char* excludes = nullptr;
};

/// A subcommand, described without the parser, which is slow to compile.
struct Command {
  const char* name;
  const char* summary;
  std::vector<Option> options;
  /// Owns whatever the options fill in.
  std::function<ExitCode()> run;
  /// For one that runs another program: gets the words after "--", which the parser never sees.
  std::function<void(std::vector<std::string>)> take_command;
};

}  // namespace faultline::cli
