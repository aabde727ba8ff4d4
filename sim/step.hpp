#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "core/runtime/time.hpp"

namespace faultline::sim {

/// An event that has just happened.
struct Step {
  /// From 1.
  std::uint64_t number;
  /// Since the simulation began.
  Duration time;
  /// Whose handler ran. Empty if the event stayed within the network or a disk.
  std::string_view process;
  /// Of the run up to here.
  std::uint64_t trace_hash;
};

using StepWatcher = std::function<void(const Step&)>;

}  // namespace faultline::sim
