#pragma once

#include <optional>
#include <vector>

#include "scenarios/model/scenario.hpp"

namespace faultline::scenario {

/// How many records one instance of a producer with a rate has offered, as its active time goes by.
/// That is a clock which reads zero at the producer's start, and stands still while it is idle.
class RateCurve {
 public:
  explicit RateCurve(const ProducerSpec& producer);

  double records_by(Duration active_time) const;
  /// In seconds of active time. None if the rate falls to zero for good before then.
  std::optional<double> seconds_to(double records) const;

 private:
  /// It lasts until the next one begins.
  struct Stretch {
    double from_s = 0;
    double records_before = 0;
    double records_per_s = 0;
    /// What the rate gains in a second.
    double slope = 0;

    double records_by(double seconds) const;
  };

  std::vector<Stretch> stretches_;
};

}  // namespace faultline::scenario
