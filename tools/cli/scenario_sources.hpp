#pragma once

#include <string>
#include <vector>

#include "scenarios/library/library.hpp"
#include "scenarios/model/load.hpp"
#include "tools/cli/command.hpp"

/// All of these throw UsageError.
namespace faultline::cli {

template <class Value>
Value or_refuse(Result<Value, scenario::LoadError> result) {
  if (!result) throw UsageError(result.error().message);
  return std::move(*result);
}

/// Prints its warnings.
scenario::Loaded accept_scenario(Result<scenario::Loaded, scenario::LoadError> result);

/// Of a file or a built-in name. A path that exists goes before a built-in name.
std::string read_scenario_text(const std::string& source);

/// Loads each file, each .json file in each folder, and each built-in name.
std::vector<scenario::Loaded> load_scenarios(const std::vector<std::string>& sources,
                                             const std::vector<std::string>& overrides);

}  // namespace faultline::cli
