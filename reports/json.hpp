#pragma once

#include <span>
#include <string>
#include <string_view>

#include "scenarios/checks/result.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::report {

/// The document that --json prints, with its final newline. `version` is the program's.
std::string json_document(std::span<const scenario::RunResult> runs, std::string_view version);

/// The names and descriptions of `scenarios`.
std::string json_listing(std::span<const scenario::Scenario> scenarios, std::string_view version);

/// The switches that --defect takes.
std::string json_defects(std::string_view version);

/// For parsers that take no comments. `json` is valid but for those.
std::string without_comments(std::string_view json);

}  // namespace faultline::report
