#include "core/log/retention.hpp"

namespace faultline::log {

std::size_t count_expired(Segments segments, const TopicSettings& settings, Offset start,
                          Offset high_watermark, WallTime now) {
  std::int64_t bytes_left = 0;
  for (const Segment& segment : segments) bytes_left += static_cast<std::int64_t>(segment.size());

  const bool deletes = settings.deletes();
  std::size_t count = 0;
  for (const Segment& segment : segments) {
    // Above the high watermark a follower may still need it, and no reader has had its chance.
    if (segment.end() > high_watermark || segment.empty()) break;
    bytes_left -= static_cast<std::int64_t>(segment.size());
    const bool too_old = (now - segment.newest()).count() > to_millis(settings.retention);
    const bool too_large = settings.retention_bytes >= 0 && bytes_left >= settings.retention_bytes;
    if (segment.end() > start && !(deletes && (too_old || too_large))) break;
    ++count;
  }
  return count;
}

}  // namespace faultline::log
