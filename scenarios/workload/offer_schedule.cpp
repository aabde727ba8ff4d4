#include "scenarios/workload/offer_schedule.hpp"

#include <algorithm>

namespace faultline::scenario {

OfferSchedule::OfferSchedule(const ProducerSpec& spec, std::int32_t instance, Duration duration,
                             Instant now, Duration elapsed)
    : records_per_s_(spec.records_per_s),
      spells_(spec.spells),
      start_(now - elapsed + spec.start),
      begin_(active_time_at(now)),
      end_(active_time_at(now - elapsed + std::min(spec.stop, duration))),
      phase_(static_cast<double>(instance - 1) / spec.count) {}

std::optional<Instant> OfferSchedule::next_due(Instant now) const {
  if (!records_per_s_) {
    const Duration due = active_time_at(now);
    return due < end_ ? std::optional(time_of(due)) : std::nullopt;
  }
  const double nanoseconds = (static_cast<double>(offered_) + phase_) * 1e9 / *records_per_s_;
  if (nanoseconds < static_cast<double>((end_ - begin_).count())) {
    return time_of(begin_ + Duration(static_cast<Duration::rep>(nanoseconds)));
  }
  return std::nullopt;
}

Instant OfferSchedule::time_of(Duration active_time) const {
  return start_ + active_time + active_time / spells_.active * spells_.idle;
}

}  // namespace faultline::scenario
