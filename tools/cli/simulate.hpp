#pragma once

#include <iosfwd>

#include "scenarios/checks/result.hpp"
#include "scenarios/model/scenario.hpp"
#include "tools/cli/commands.hpp"

namespace faultline::cli {

/// Throws UsageError unless `log` asks for every node, or for one that `scenario` has.
void check_log_request(const LogRequest& log, const scenario::Scenario& scenario);

/// Draws the scenario's chaos from `seed`, and runs it. `history` may be null. Logs go to stderr.
scenario::RunResult simulate(const scenario::Scenario& scenario, std::uint64_t seed,
                             std::ostream* history, const std::optional<LogRequest>& log);

}  // namespace faultline::cli
