#pragma once

#include <cstdint>
#include <vector>

#include "core/runtime/time.hpp"
#include "scenarios/checks/result.hpp"

namespace faultline::scenario {

/// Counts durations in buckets that widen with their value, so that memory is bounded and a
/// percentile is never too low, and too high by under 1%.
class Histogram {
 public:
  void add(Duration value);
  void add(const Histogram& other);

  /// The least value that `percent` of all do not exceed. 0 if there are none.
  Duration percentile(std::uint64_t percent) const;
  std::int64_t count() const { return static_cast<std::int64_t>(count_); }
  Duration max() const { return max_; }
  Latency summary() const { return {percentile(50), percentile(99), max_}; }

 private:
  std::vector<std::uint32_t> buckets_;
  std::uint64_t count_ = 0;
  Duration max_{};
};

}  // namespace faultline::scenario
