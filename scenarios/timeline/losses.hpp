#pragma once

#include <vector>

#include "scenarios/checks/evidence.hpp"
#include "scenarios/timeline/log_trail.hpp"
#include "scenarios/timeline/timeline.hpp"

namespace faultline::scenario {

/// Sorts lost records into stretches, and gives the timeline the largest, in order of time.
void add_losses(std::vector<Sighting> lost, const Evidence& evidence, const LogTrail& trail,
                Timeline& timeline);

}  // namespace faultline::scenario
