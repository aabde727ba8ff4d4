#pragma once

#include <functional>

#include "core/runtime/runtime.hpp"
#include "core/runtime/timer.hpp"

namespace faultline {

/// Pauses that double from `first` to `longest`, each off by up to a fifth so that peers that
/// failed together do not return together.
struct Backoff {
  Duration first;
  Duration longest = first;

  /// The pause after `failures` failures in a row, counted from 1.
  Duration pause(int failures, Random& random) const;
};

/// Runs an attempt again after a failure.
class Retry {
 public:
  Retry(Runtime& runtime, Backoff backoff, std::function<void()> attempt)
      : runtime_(runtime), backoff_(backoff), timer_(runtime.clock(), std::move(attempt)) {}

  /// Schedules the next attempt, unless one is waiting already.
  void later();
  /// After a success: cancels a waiting attempt, and starts again from the shortest pause.
  void reset();
  bool waiting() const { return timer_.running(); }

 private:
  Runtime& runtime_;
  Backoff backoff_;
  Timer timer_;
  int failures_ = 0;
};

}  // namespace faultline
