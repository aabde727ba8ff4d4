#pragma once

#include <string>
#include <vector>

#include "scenarios/model/fault.hpp"

namespace faultline::scenario {

/// "broker-2 cut off from brokers and ZooKeeper". See Judge::fault_applied.
std::string onset_text(const Fault& fault, const std::vector<std::string>& nodes,
                       const std::vector<std::string>& peers);

/// "broker-2 reconnected". Empty for a fault that is over in an instant.
std::string healing_text(const Fault& fault, const std::vector<std::string>& nodes);

}  // namespace faultline::scenario
