#pragma once

#include "scenarios/cluster/run.hpp"
#include "tools/cli/options.hpp"

/// What `run` and `replay` share.
namespace faultline::cli {

/// Throws UsageError unless `log` asks for every node, or for one that `scenario` has.
void check_log_request(const LogRequest& log, const scenario::Scenario& scenario);

/// Logs go to stderr.
scenario::RunOptions run_options(Defect defect, const std::optional<LogRequest>& log);

/// Stands for a run that gave no result, so that every report shows it as a failure.
scenario::RunResult unfinished_result(const scenario::Scenario& scenario, std::uint64_t seed,
                                      Defect defect, const chaos::WorkerFailure& failure);

}  // namespace faultline::cli
