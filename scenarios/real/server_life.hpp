#pragma once

#include "core/host/event_loop.hpp"
#include "scenarios/real/site.hpp"

namespace faultline::scenario {

/// Runs a broker or a ZooKeeper server in this process until it ends, and posts what it does on
/// `channel`. Call it with all signals blocked, so that an early SIGTERM waits for its handler.
void live_as_server(const Site& site, const NodeSpec& node, host::LoopOptions options, int channel);

}  // namespace faultline::scenario
