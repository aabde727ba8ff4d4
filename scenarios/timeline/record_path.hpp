#pragma once

#include "scenarios/checks/evidence.hpp"
#include "scenarios/timeline/log_trail.hpp"
#include "scenarios/timeline/timeline.hpp"

namespace faultline::scenario {

/// Follows a lost record from its send to its last copy.
RecordPath follow_record(const Sighting& lost, const Evidence& evidence, const LogTrail& trail);

}  // namespace faultline::scenario
