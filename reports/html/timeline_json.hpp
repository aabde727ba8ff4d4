#pragma once

#include <string>

#include "scenarios/timeline/timeline.hpp"

namespace faultline::report {

/// What page/timeline.js draws. What there are thousands of is an array, not an object. Times are
/// in seconds.
std::string timeline_json(const scenario::Timeline& timeline);

}  // namespace faultline::report
