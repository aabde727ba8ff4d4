#include "scenarios/model/rate_curve.hpp"

#include <algorithm>
#include <cmath>

namespace faultline::scenario {

RateCurve::RateCurve(const ProducerSpec& producer) {
  const auto& points = producer.rates;
  stretches_.push_back(
      {.records_per_s = points.empty() ? *producer.records_per_s : points[0].records_per_s});
  for (const auto& [at, records_per_s] : points) {
    const double seconds = to_seconds(producer.spells.active_within(at - producer.start));
    Stretch& last = stretches_.back();
    if (seconds > last.from_s) {
      last.slope = (records_per_s - last.records_per_s) / (seconds - last.from_s);
    }
    stretches_.push_back({seconds, last.records_by(seconds), records_per_s});
  }
}

double RateCurve::Stretch::records_by(double seconds) const {
  const double elapsed = seconds - from_s;
  return records_before + elapsed * std::max(0.0, records_per_s + slope * elapsed / 2);
}

double RateCurve::records_by(Duration active_time) const {
  const double seconds = to_seconds(active_time);
  return std::prev(std::ranges::upper_bound(stretches_, seconds, {}, &Stretch::from_s))
      ->records_by(seconds);
}

std::optional<double> RateCurve::seconds_to(double records) const {
  const auto& [from_s, records_before, rate, slope] =
      *std::prev(std::ranges::upper_bound(stretches_, records, {}, &Stretch::records_before));
  if (rate == 0 && slope == 0) return std::nullopt;
  const double left = records - records_before;
  if (left == 0) return from_s;
  // IEEE 754 fixes every bit of a square root, so this is the same under every C library.
  const double rate_by_then = std::sqrt(std::max(0.0, rate * rate + 2 * slope * left));
  return from_s + 2 * left / (rate + rate_by_then);
}

}  // namespace faultline::scenario
