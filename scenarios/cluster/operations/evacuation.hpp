#pragma once

#include <vector>

#include "core/client/admin/admin.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::scenario {

/// Moves each replica of `leaving` to the broker with the fewest, in its own rack if one there can
/// take it. A partition that is on all of `brokers` already makes do with one replica less.
client::Admin::Targets plan_evacuation(BrokerId leaving, const std::vector<BrokerId>& brokers,
                                       const client::Admin::TopicDescriptions& topics,
                                       const ClusterSpec& cluster);

}  // namespace faultline::scenario
