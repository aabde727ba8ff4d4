#pragma once

#include <functional>
#include <optional>

#include "core/runtime/clock.hpp"

namespace faultline {

/// A deadline that is cheap to move. Pushing it back or stopping it does not touch the clock's
/// queue, so a time-out that is renewed on every message costs one event for each period.
class Timer {
 public:
  /// `on_expiry` may restart or destroy the timer.
  Timer(Clock& clock, std::function<void()> on_expiry)
      : clock_(clock), on_expiry_(std::move(on_expiry)) {}
  Timer(const Timer&) = delete;

  /// Replaces any deadline that was set.
  void start(Duration delay) { start_at(clock_.now() + delay); }
  void start_at(Instant deadline);
  /// Keeps the earlier of this deadline and one that was set.
  void expire_by(Instant deadline);
  void stop() { deadline_.reset(); }
  bool running() const { return deadline_.has_value(); }

 private:
  void wake();

  Clock& clock_;
  std::function<void()> on_expiry_;
  std::optional<Instant> deadline_;
  Instant wakes_at_;
  Handle wake_;
};

}  // namespace faultline
