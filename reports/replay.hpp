#pragma once

#include <string>

#include "chaos/hunt/result.hpp"
#include "scenarios/checks/result.hpp"

namespace faultline::report {

/// The command that repeats a run, quoted for a POSIX shell.
std::string replay_command(const scenario::RunResult& run);
std::string replay_command(const chaos::Failure& failure, const chaos::HuntTerms& terms);

}  // namespace faultline::report
