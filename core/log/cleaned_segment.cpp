#include "core/log/cleaned_segment.hpp"

#include <algorithm>

#include "core/log/gap.hpp"

namespace faultline::log {

bool CleanedSegment::has_room_for(const Segment& next, const TopicSettings& settings) const {
  // Retention goes by a segment's newest record, so one that kept growing would never expire.
  const WallTime oldest = segment_.started_at();
  const bool outlives_retention = settings.deletes() && oldest != wire::no_timestamp &&
                                  (next.newest() - oldest).count() > to_millis(settings.retention);
  return !outlives_retention && next.end() - base() <= longest_gap &&
         segment_.size() + next.size() <= static_cast<std::uint64_t>(settings.segment_bytes);
}

std::error_code CleanedSegment::add(const Segment& source, const wire::RecordBatch& batch,
                                    const std::optional<wire::RecordBatch>& kept,
                                    const TopicSettings& settings) {
  const bool same = kept ? kept->bytes().data() == batch.bytes().data() : is_gap(batch);
  changed_ |= !same || source.base() != base();
  newest_ = std::max(newest_, source.newest());
  if (kept || batch.leader_epoch() != epoch_) {
    if (const auto error = write_gap(settings)) return error;
  }
  end_ = batch.end_offset();
  epoch_ = batch.leader_epoch();
  return kept ? segment_.append(*kept, settings, newest_) : std::error_code();
}

std::error_code CleanedSegment::finish(const TopicSettings& settings) {
  const std::error_code error = write_gap(settings);
  segment_.seal();
  return error;
}

std::error_code CleanedSegment::write_gap(const TopicSettings& settings) {
  if (segment_.end() == end_) return {};
  return segment_.append(gap_batch(segment_.end(), end_, epoch_), settings, newest_);
}

}  // namespace faultline::log
