#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "scenarios/checks/result.hpp"

/// What the JSON reports share. For this folder's own use.
namespace faultline::report {

using Json = nlohmann::ordered_json;

inline constexpr int results_format = 1;

/// With `format` and `version`, which every document starts with.
Json new_document(std::string_view version);
std::string printed(const Json& document);

double three_places(double value);
const char* verdict_word(bool passed);
/// Null in place of an empty string.
Json nullable(const std::string& text);

Json violation_json(const scenario::Violation& violation);
Json load_json(const scenario::Load& load);
Json run_json(const scenario::RunResult& run);

}  // namespace faultline::report
