#pragma once

#include <span>
#include <string>
#include <string_view>

#include "scenarios/checks/result.hpp"

namespace faultline::report {

/// The document that --json prints, with its final newline. `version` is the program's.
std::string json_document(std::span<const scenario::RunResult> runs, std::string_view version);

}  // namespace faultline::report
