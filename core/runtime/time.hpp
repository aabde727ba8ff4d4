#pragma once

#include <chrono>
#include <cstdint>

namespace faultline {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;

/// A reading of one node's monotonic clock. Readings from two nodes do not compare.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

/// Calendar time, as records and znodes carry it. It can jump either way.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

/// Stands for "no limit". A century, so that adding it to an Instant cannot overflow.
inline constexpr Duration forever = std::chrono::years(100);

constexpr std::int64_t to_millis(Duration duration) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(duration).count();
}

constexpr double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace faultline
