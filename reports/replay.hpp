#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace faultline::report {

/// The shell command that repeats a run, for RunResult::replay. `scenario` is the file or built-in
/// name as the user can type it, and `overrides` are the KEY=VALUE arguments of --set.
std::string replay_command(std::string_view scenario, std::uint64_t seed,
                           std::span<const std::string> overrides);

}  // namespace faultline::report
