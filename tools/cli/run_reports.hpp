#pragma once

#include "scenarios/checks/result.hpp"
#include "scenarios/timeline/timeline.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"

/// How `run` and `serve` tell of their results.
namespace faultline::cli {

/// The files that the options ask for.
struct RunReports {
  /// Opens them all, and only then clears them. Throws UsageError, as OutputFile does.
  RunReports(const RunArguments& arguments, std::vector<std::string> in_use);

  /// All but the history, which is written as a run goes. `timeline` is that of a single run.
  void write(const std::vector<scenario::RunResult>& results, const scenario::Timeline& timeline);

  std::optional<OutputFile> junit;
  std::optional<OutputFile> history;
  std::optional<OutputFile> html;
  std::optional<OutputFile> trace;
};

/// For stdout.
std::string closing_report(const std::vector<scenario::RunResult>& results, bool json);

}  // namespace faultline::cli
