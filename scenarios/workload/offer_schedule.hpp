#pragma once

#include <cstdint>
#include <optional>

#include "core/runtime/random.hpp"
#include "scenarios/model/rate_curve.hpp"

namespace faultline::scenario {

/// When each record of one life of a producer falls due. Falling behind changes nothing here, so a
/// backlog is only a count.
class OfferSchedule {
 public:
  /// The life begins at `now`, which is `elapsed` after time 0.
  OfferSchedule(const ProducerSpec& spec, std::int32_t instance, Duration duration, Instant now,
                Duration elapsed, Random random);

  /// None once all have been offered. Without a rate, a record is due whenever it is asked for.
  std::optional<Instant> next_due(Instant now) const;
  void advance();

 private:
  /// See RateCurve.
  Duration active_time_at(Instant time) const { return spec_.spells.active_within(time - start_); }
  Instant time_of(Duration active_time) const;
  /// In active time, for a producer with a rate.
  double nanoseconds_after_begin(double records) const;

  const ProducerSpec& spec_;
  /// Only for a rate that varies.
  std::optional<RateCurve> curve_;
  Random random_;
  Instant start_;
  /// In active time.
  Duration begin_;
  Duration end_;
  /// The next record is due once the rate has brought `offered_ + phase_` records. The phase keeps
  /// the instances from marching in step.
  double phase_;
  double offered_ = 0;
};

}  // namespace faultline::scenario
