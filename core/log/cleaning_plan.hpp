#pragma once

#include <optional>

#include "core/log/log_state.hpp"

namespace faultline::log {

/// What compaction has to do in a log, now or later.
struct CleaningPlan {
  /// A pass is due, over the segments below it. Invalid if none is.
  Offset limit;
  /// The active segment has a record as old as max.compaction.lag.ms.
  bool roll = false;
  /// How long until time alone changes the plan.
  Duration holds_for = forever;
};

/// `horizon` is when the tombstones and markers that the last pass kept may all go.
CleaningPlan plan_cleaning(const LogState& state, const TopicSettings& settings,
                           Offset last_stable_offset, std::optional<WallTime> horizon,
                           WallTime now);

}  // namespace faultline::log
