#pragma once

#include <string_view>

#include "scenarios/model/input.hpp"

namespace faultline::scenario {

/// Edits a scenario's JSON as one --set asks, before the scenario is read. `assignment` is its
/// KEY=VALUE, and has to outlive `root`. Throws BadInput.
///
/// KEY is a path, or a bare name that applies wherever it fits. VALUE is JSON, or else a string;
/// null removes the key.
void apply_override(JsonNode& root, std::string_view assignment, InputSource& source);

}  // namespace faultline::scenario
