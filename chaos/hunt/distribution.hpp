#pragma once

#include <cstdint>
#include <map>

namespace faultline::chaos {

/// How often each value came up, cut to two significant digits. Unlike medians, these add up.
struct Distribution {
  std::map<std::uint64_t, std::uint64_t> counts;

  void add(std::uint64_t value, std::uint64_t times = 1) {
    std::uint64_t unit = 1;
    while (value / unit >= 100) unit *= 10;
    counts[value - value % unit] += times;
  }

  void add(const Distribution& other) {
    for (const auto& [value, times] : other.counts) add(value, times);
  }

  std::uint64_t size() const {
    std::uint64_t total = 0;
    for (const auto& [value, times] : counts) total += times;
    return total;
  }

  /// The lower of two in the middle, and 0 of nothing.
  std::uint64_t median() const {
    const std::uint64_t total = size();
    std::uint64_t passed = 0;
    for (const auto& [value, times] : counts) {
      passed += times;
      if (2 * passed >= total) return value;
    }
    return 0;
  }

  bool operator==(const Distribution&) const = default;
};

}  // namespace faultline::chaos
