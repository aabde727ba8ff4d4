#pragma once

#include "reports/json_parts.hpp"
#include "reports/text.hpp"
#include "scenarios/cluster/snapshot.hpp"

namespace faultline::report {

/// Leaves out the replicas of __consumer_offsets that hold nothing.
std::string snapshot_text(const scenario::Snapshot& snapshot, Colour colour);
Json snapshot_json(const scenario::Snapshot& snapshot);

}  // namespace faultline::report
