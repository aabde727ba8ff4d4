#include "reports/replay.hpp"

#include <fmt/core.h>

namespace faultline::report {
namespace {

std::string shell_word(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char letter : word) {
    if (letter == '\'') quoted += "'\\'";
    quoted += letter;
  }
  return quoted + "'";
}

}  // namespace

std::string replay_command(const scenario::RunResult& run) {
  // A file name that begins with a dash would read as an option.
  const std::string source = run.source.starts_with('-') ? "./" + run.source : run.source;
  std::string command = fmt::format("faultline run {} --seed {}", shell_word(source), run.seed);
  for (const std::string& setting : run.overrides) command += " --set " + shell_word(setting);
  return command;
}

}  // namespace faultline::report
