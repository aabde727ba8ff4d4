#pragma once

#include "core/runtime/network.hpp"
#include "scenarios/cluster/conduct.hpp"
#include "scenarios/cluster/simulated/reply_faults.hpp"
#include "sim/process.hpp"

namespace faultline::scenario {

/// Reads the wall clock of a guest's machine. Empty for a client of the workload.
using GuestClock = std::function<WallTime()>;

/// A ProcessOptions::on_connect that puts a tap on each connection of a client on `host`. A tap
/// passes whole frames on as they come, but for those that `faults` strike. It takes no simulated
/// time. A client with a `guest` clock has them shown to the judge, as it sees them.
decltype(sim::ProcessOptions::on_connect) tapping(const Stage& stage, ReplyFaults& faults,
                                                  std::string host, GuestClock guest);

}  // namespace faultline::scenario
