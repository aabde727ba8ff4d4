#pragma once

#include <string>
#include <vector>

#include "scenarios/timeline/timeline.hpp"

namespace faultline::scenario {

/// Counts what clients see, in intervals that double in width whenever they take too much room.
/// Time never goes back from one call to the next.
class TrafficLog {
 public:
  /// Lag is followed for the first few of `groups`.
  explicit TrafficLog(std::vector<std::string> groups);

  void sent(Duration now);
  void acknowledged(Duration now, Duration latency);
  void failed(Duration now);
  void consumed(Duration now, Duration latency);
  void lags(Duration now, std::size_t group, std::int64_t records);

  void finish(Timeline& timeline);

 private:
  Interval& interval_at(Duration now);
  void count(Latencies& latencies, LatencyCount more);
  void widen();

  Traffic traffic_;
  std::size_t all_groups_;
  /// At present.
  std::vector<std::int64_t> lags_;
  std::size_t latency_counts_ = 0;
};

}  // namespace faultline::scenario
