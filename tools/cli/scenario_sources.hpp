#pragma once

#include <string>
#include <vector>

#include "scenarios/library/library.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::cli {

/// Loads each file, each .json file in each folder, and each built-in name, and prints their
/// warnings. A path that exists goes before a built-in name. Throws UsageError.
std::vector<scenario::Scenario> load_scenarios(const std::vector<std::string>& sources,
                                               const std::vector<std::string>& overrides);

scenario::Scenario load_built_in(const scenario::BuiltIn& built_in,
                                 const std::vector<std::string>& overrides = {});

}  // namespace faultline::cli
