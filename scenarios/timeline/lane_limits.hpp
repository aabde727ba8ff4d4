#pragma once

#include "scenarios/timeline/timeline.hpp"

namespace faultline::scenario {

/// Cuts a timeline's lanes down to the room that they have, and says what it left out. Every server
/// keeps its lane. The spans that stay are those nearest to `focus`.
void limit_lanes(Timeline& timeline, Duration focus);

}  // namespace faultline::scenario
