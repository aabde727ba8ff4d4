#include "core/log/cleaning_plan.hpp"

#include <algorithm>

namespace faultline::log {

CleaningPlan plan_cleaning(const LogState& state, const TopicSettings& settings,
                           Offset last_stable_offset, std::optional<WallTime> horizon,
                           WallTime now) {
  CleaningPlan plan;
  if (state.segments.empty()) return plan;
  const auto has_aged = [&](WallTime time, Duration age) {
    if (age == forever) return false;
    const WallTime then = now - WallTime::duration(to_millis(age));
    if (time <= then) return true;
    const WallTime latest = then + WallTime::duration(to_millis(plan.holds_for));
    if (time < latest) plan.holds_for = time - then;
    return false;
  };

  Offset limit;
  std::uint64_t bytes = 0;
  std::uint64_t dirty_bytes = 0;
  bool overdue = false;
  for (const Segment& segment : std::span(state.segments).first(state.segments.size() - 1)) {
    if (segment.end() > last_stable_offset) break;
    if (segment.end() > state.first_dirty) {
      const Duration min_lag = settings.min_compaction_lag;
      if (min_lag > 0s && !has_aged(segment.newest(), min_lag)) break;
      overdue |= has_aged(segment.started_at(), settings.max_compaction_lag);
      dirty_bytes += segment.size() - segment.position_before(state.first_dirty);
    }
    bytes += segment.size();
    limit = segment.end();
  }
  const bool dirty = static_cast<double>(dirty_bytes) >
                     settings.min_cleanable_dirty_ratio * static_cast<double>(bytes);
  if (dirty || overdue || (horizon && has_aged(*horizon, 0s))) plan.limit = limit;

  const Segment& active = state.segments.back();
  plan.roll = !active.empty() && has_aged(active.started_at(), settings.max_compaction_lag);
  return plan;
}

}  // namespace faultline::log
