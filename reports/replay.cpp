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

/// A file name that begins with a dash would read as an option.
std::string shell_path(const std::string& path) {
  return shell_word(path.starts_with('-') ? "./" + path : path);
}

}  // namespace

std::string replay_command(const scenario::RunResult& run) {
  if (!run.recording.empty()) return "faultline replay " + shell_path(run.recording);
  std::string command = fmt::format("faultline {} {} --seed {}", run.served ? "serve" : "run",
                                    shell_path(run.source), run.seed);
  if (run.real) command += " --real";
  if (!run.defect.empty()) command += " --defect " + run.defect;
  for (const std::string& setting : run.overrides) command += " --set " + shell_word(setting);
  // Only a recording repeats what outside clients did, so this is the way to one.
  if (run.served) command += " --record run.rec --port 0 -- COMMAND...";
  return command;
}

std::string replay_command(const chaos::Failure& failure, const chaos::HuntTerms& terms) {
  if (!failure.repro.empty()) return "faultline replay " + shell_path(failure.repro);
  // A result does not say where the user's file is, since shards may have it in different places.
  return fmt::format("faultline hunt{} --seed {}{}", terms.scenario.empty() ? "" : " SCENARIO",
                     failure.seeds.front(),
                     terms.defect.empty() ? "" : " --defect " + shell_word(terms.defect));
}

}  // namespace faultline::report
