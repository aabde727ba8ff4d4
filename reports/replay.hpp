#pragma once

#include <string>

#include "scenarios/checks/result.hpp"

namespace faultline::report {

/// The command that repeats a run, quoted for a POSIX shell.
std::string replay_command(const scenario::RunResult& run);

}  // namespace faultline::report
