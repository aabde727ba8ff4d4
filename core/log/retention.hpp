#pragma once

#include "core/log/lookup.hpp"

namespace faultline::log {

/// How many of the oldest segments should go. That may be all of them, unless the last is empty.
std::size_t count_expired(Segments segments, const TopicSettings& settings, Offset start,
                          Offset high_watermark, WallTime now);

}  // namespace faultline::log
