#pragma once

#include <string>

#include "core/runtime/events.hpp"
#include "scenarios/checks/finding.hpp"

namespace faultline::scenario {

/// A check of what the nodes do. It hears each event as it happens, keeps what it needs of it, and
/// tells the Findings that it was built with. It never throws. The Judge lists the checks.
class Check : public Observer {
 public:
  /// A process ended, and with it all that it held in memory. `node` is like "zookeeper-1".
  virtual void node_exited(const std::string& /*node*/) {}

  /// The run is over: judge what can only be judged at the end.
  virtual void finish() {}
};

}  // namespace faultline::scenario
