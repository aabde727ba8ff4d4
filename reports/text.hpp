#pragma once

#include <span>
#include <string>

#include "scenarios/checks/result.hpp"

/// Results for a person to read. Each function returns whole lines.
namespace faultline::report {

enum class Colour { off, on };

/// One run in full: the verdict, each violation with its story and advice, the headline figures,
/// warnings, and for a failure the replay command.
std::string run_text(const scenario::RunResult& run, Colour colour = Colour::off);

/// One run among many, on one line.
std::string run_line(const scenario::RunResult& run, Colour colour = Colour::off);

/// What follows the lines of many runs: the first failure of each kind in full, then the count.
std::string summary_text(std::span<const scenario::RunResult> runs, Colour colour = Colour::off);

}  // namespace faultline::report
