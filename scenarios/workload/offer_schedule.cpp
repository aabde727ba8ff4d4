#include "scenarios/workload/offer_schedule.hpp"

#include <algorithm>

namespace faultline::scenario {

OfferSchedule::OfferSchedule(const ProducerSpec& spec, std::int32_t instance, Duration duration,
                             Instant now, Duration elapsed)
    : records_per_s_(spec.records_per_s),
      begin_(now - elapsed + std::max(spec.start, elapsed)),
      end_(now - elapsed + std::min(spec.stop, duration)),
      phase_(static_cast<double>(instance - 1) / spec.count) {}

std::optional<Instant> OfferSchedule::next_due(Instant now) const {
  if (!records_per_s_) {
    const Instant due = std::max(begin_, now);
    return due < end_ ? std::optional(due) : std::nullopt;
  }
  const double nanoseconds = (static_cast<double>(offered_) + phase_) * 1e9 / *records_per_s_;
  if (nanoseconds < static_cast<double>((end_ - begin_).count())) {
    return begin_ + Duration(static_cast<Duration::rep>(nanoseconds));
  }
  return std::nullopt;
}

}  // namespace faultline::scenario
