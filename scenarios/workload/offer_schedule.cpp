#include "scenarios/workload/offer_schedule.hpp"

#include <algorithm>
#include <limits>

#include "scenarios/workload/draws.hpp"

namespace faultline::scenario {

OfferSchedule::OfferSchedule(const ProducerSpec& spec, std::int32_t instance, Duration duration,
                             Instant now, Duration elapsed, Random random)
    : spec_(spec),
      random_(random),
      start_(now - elapsed + spec.start),
      begin_(active_time_at(now)),
      end_(active_time_at(now - elapsed + std::min(spec.stop, duration))),
      phase_(static_cast<double>(instance - 1) / spec.count) {
  if (!spec.rates.empty()) curve_.emplace(spec);
  if (spec.arrivals == Arrivals::poisson) phase_ = draw_exponential(random_);
}

std::optional<Instant> OfferSchedule::next_due(Instant now) const {
  if (!spec_.records_per_s) {
    const Duration due = active_time_at(now);
    return due < end_ ? std::optional(time_of(due)) : std::nullopt;
  }
  const double nanoseconds = nanoseconds_after_begin(offered_ + phase_);
  if (nanoseconds < static_cast<double>((end_ - begin_).count())) {
    return time_of(begin_ + Duration(static_cast<Duration::rep>(nanoseconds)));
  }
  return std::nullopt;
}

void OfferSchedule::advance() {
  offered_ += spec_.arrivals == Arrivals::poisson ? draw_exponential(random_) : 1;
}

double OfferSchedule::nanoseconds_after_begin(double records) const {
  if (!curve_) return records * 1e9 / *spec_.records_per_s;
  const auto seconds = curve_->seconds_to(curve_->records_by(begin_) + records);
  if (!seconds) return std::numeric_limits<double>::infinity();
  return std::max(0.0, *seconds - to_seconds(begin_)) * 1e9;
}

Instant OfferSchedule::time_of(Duration active_time) const {
  return start_ + active_time + active_time / spec_.spells.active * spec_.spells.idle;
}

}  // namespace faultline::scenario
