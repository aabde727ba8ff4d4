#pragma once

#include <string>
#include <vector>

#include "chaos/hunt/result.hpp"
#include "faultline/scenario.hpp"
#include "scenarios/model/load.hpp"

// Results as the library gives them: the command line's text, with C++ to repeat a run.

namespace faultline::api {

RunReport report_of(const scenario::RunResult& run);
RunReport report_of_replay(const scenario::RunResult& run, const scenario::Loaded& repro);
/// `repros` has the text of each failure's.
HuntReport report_of(const chaos::HuntResult& hunt, const std::vector<std::string>& repros,
                     const std::vector<std::string>& warnings);

}  // namespace faultline::api
