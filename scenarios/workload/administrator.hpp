#pragma once

#include <memory>
#include <vector>

#include "core/runtime/runtime.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::scenario {

/// A scenario's `admin`: someone who uses the operator tools all through a run. They look at
/// anything, but change only topics and a group of their own, so the checks owe them nothing. What
/// they add is work for the controller and the coordinators, in the middle of the faults.
///
/// It exits after the scenario's `duration`.
std::unique_ptr<Service> start_administrator(Runtime& runtime, const Scenario& scenario,
                                             std::vector<Endpoint> bootstrap_servers);

}  // namespace faultline::scenario
