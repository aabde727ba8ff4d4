#pragma once

#include <span>
#include <string>

#include "scenarios/checks/result.hpp"

namespace faultline::report {

/// JUnit XML: a test suite for each scenario, and a test case for each seed.
std::string junit_document(std::span<const scenario::RunResult> runs);

}  // namespace faultline::report
