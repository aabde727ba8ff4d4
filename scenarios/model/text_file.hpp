#pragma once

#include <string>

#include "core/runtime/result.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::scenario {

/// The whole of a file, or of a pipe. It stops reading, and refuses, at the limit on size.
Result<std::string, LoadError> read_text_file(const std::string& path);

/// Where to find a `path` that a scenario names.
std::string beside(const std::string& scenario_path, const std::string& path);

}  // namespace faultline::scenario
