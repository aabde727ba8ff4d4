#pragma once

#include "core/runtime/timer.hpp"
#include "tools/serve/gateway.hpp"

namespace faultline::serve {

/// Keeps a run in step with the wall clock, and its ports in step with the run.
class Pacer {
 public:
  /// Now is the run's time 0.
  Pacer(Clock& clock, std::deque<Port>& ports, ServedRun& run);

  /// It takes turns of its own accord. Call this to be sure that all is up to date.
  void take_turn();

  bool has_clients() const { return gateway_ && !gateway_->idle(); }
  /// How much wall time the run could not keep up with.
  Duration slipped() const { return slipped_; }

 private:
  Clock& clock_;
  ServedRun& run_;
  Timer timer_{clock_, [this] { take_turn(); }};
  /// None once the run is over.
  std::optional<Gateway> gateway_;
  Instant began_ = clock_.now();
  Duration slipped_{};
};

}  // namespace faultline::serve
