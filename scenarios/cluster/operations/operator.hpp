#pragma once

#include <memory>
#include <vector>

#include "core/runtime/runtime.hpp"
#include "scenarios/checks/judge.hpp"
#include "scenarios/cluster/roster.hpp"

namespace faultline::scenario {

/// Carries out a scenario's `operations`, through the admin API and by stopping and starting nodes.
/// Start it at time 0. It tries each step until it succeeds, and exits once all have ended.
///
/// They begin in order, each when its time has come and the one before it has ended. But a
/// reassignment and a rolling restart go on in the background, and hold up only another of their
/// kind or the retirement of a broker.
std::unique_ptr<Service> start_operator(Runtime& runtime, const Scenario& scenario,
                                        std::vector<Endpoint> bootstrap_servers, Roster& roster,
                                        Judge& judge);

}  // namespace faultline::scenario
