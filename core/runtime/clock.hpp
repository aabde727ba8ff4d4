#pragma once

#include "core/runtime/callback.hpp"
#include "core/runtime/time.hpp"

namespace faultline {

class Clock {
 public:
  virtual ~Clock() = default;

  /// Never falls.
  virtual Instant now() const = 0;
  virtual WallTime wall_time() const = 0;

  /// Runs `callback` once now() has advanced by at least `delay`. Callbacks that fall due together
  /// run in the order they were set.
  virtual Handle after(Duration delay, Callback<> callback) = 0;

  /// Runs `callback` after the current handler.
  Handle soon(Callback<> callback) { return after(Duration::zero(), std::move(callback)); }
};

}  // namespace faultline
