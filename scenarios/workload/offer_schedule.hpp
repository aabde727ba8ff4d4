#pragma once

#include <cstdint>
#include <optional>

#include "scenarios/model/scenario.hpp"

namespace faultline::scenario {

/// When each record of one life of a producer falls due. Falling behind changes nothing here, so a
/// backlog is only a count.
class OfferSchedule {
 public:
  /// The life begins at `now`, which is `elapsed` after time 0.
  OfferSchedule(const ProducerSpec& spec, std::int32_t instance, Duration duration, Instant now,
                Duration elapsed);

  /// None once all have been offered. Without a rate, a record is due whenever it is asked for.
  std::optional<Instant> next_due(Instant now) const;
  void advance() { ++offered_; }

 private:
  /// Active time is a clock that reads zero at the producer's start, and stands still while the
  /// producer is idle.
  Duration active_time_at(Instant time) const { return spells_.active_within(time - start_); }
  Instant time_of(Duration active_time) const;

  std::optional<double> records_per_s_;
  Spells spells_;
  Instant start_;
  /// In active time.
  Duration begin_;
  Duration end_;
  /// The share of an interval by which this instance trails the first, so that they do not march
  /// in step.
  double phase_;
  std::int64_t offered_ = 0;
};

}  // namespace faultline::scenario
