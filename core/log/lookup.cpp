#include "core/log/lookup.hpp"

#include <algorithm>

#include "core/log/gap.hpp"
#include "core/wire/record_reader.hpp"

namespace faultline::log {
namespace {

Result<TimedOffset> find_in_segment(const Segment& segment, Offset start, WallTime time) {
  BatchCursor cursor = segment.cursor_before(std::max(start, segment.index().offset_before(time)));
  while (cursor.next()) {
    const wire::RecordBatch batch = cursor.batch();
    if (batch.max_timestamp() < time) continue;
    wire::RecordReader records(batch);
    while (const auto record = records.next()) {
      if (record->offset >= start && record->timestamp >= time) {
        return TimedOffset{record->offset, record->timestamp};
      }
    }
    if (!records.ok()) return damaged_data();
  }
  if (cursor.error()) return cursor.error();
  return TimedOffset();
}

}  // namespace

Segments segments_from(Segments segments, Offset offset) {
  const auto later = std::ranges::upper_bound(segments, offset, {}, &Segment::base);
  return {later == segments.begin() ? later : later - 1, segments.end()};
}

Result<Extent> extent_of(const Segment& segment, const Range& range) {
  const auto first = segment.locate(range.from);
  if (!first) return first;
  if (first->size > range.max_bytes && !range.at_least_one_batch) return Extent();
  const std::uint64_t most =
      std::min(std::max(range.max_bytes, first->size), segment.size() - first->position);
  // Finding the limit exactly may take a read, which is wasted if the bytes run out before it.
  if (first->position + most <= segment.position_before(range.limit)) {
    return Extent{first->position, most, first->base};
  }
  const auto limit = segment.locate(range.limit);
  if (!limit) return limit;
  if (limit->position < first->position) return damaged_data();
  return Extent{first->position, std::min(most, limit->position - first->position), first->base};
}

Result<SoundPart> sound_part_of(const Segment& segment, const Extent& extent,
                                const LeaderEpochs& epochs) {
  const auto bytes = segment.file().read(extent.position, extent.size);
  if (!bytes) return bytes.error();
  SoundPart sound;
  BatchCursor cursor(segment.file(), {extent.position, extent.base}, *bytes);
  while (cursor.next()) {
    const wire::RecordBatch batch = cursor.batch();
    // The cleaner also reads below the log's start, where the epochs are forgotten.
    const LeaderEpoch expected = epochs.epoch_at(batch.last_offset());
    if (expected.valid() && batch.leader_epoch() != expected) break;
    sound.bytes = bytes->slice(0, sound.bytes.size() + batch.size());
    sound.end = batch.end_offset();
    sound.has_gaps |= is_gap(batch);
  }
  if (!sound.bytes.empty()) return sound;
  return cursor.error() ? cursor.error() : damaged_data();
}

Extent reach_of(const Segment& segment, const Range& range) {
  const std::uint64_t position = segment.position_before(range.from);
  const std::uint64_t rest = segment.size() - position;
  const std::uint64_t slack = 2 * TopicSettings().index_interval_bytes;
  return {position, std::min(std::min(range.max_bytes, rest) + slack, rest)};
}

std::uint64_t estimate_bytes(Segments segments, Offset from, Offset limit) {
  std::uint64_t bytes = 0;
  for (const Segment& segment : segments_from(segments, from)) {
    if (segment.base() >= limit) break;
    bytes += segment.position_before(limit) - segment.position_before(from);
  }
  return std::max<std::uint64_t>(bytes, wire::batch_header_size);
}

Result<TimedOffset> find_by_time(Segments segments, Offset start, WallTime time) {
  for (const Segment& segment : segments_from(segments, start)) {
    if (segment.index().peak().timestamp < time) continue;
    auto found = find_in_segment(segment, start, time);
    if (!found || found->offset.valid()) return found;
  }
  return TimedOffset();
}

Result<WallTime> max_timestamp(Segments segments, Offset start) {
  WallTime newest = wire::no_timestamp;
  for (const Segment& segment : segments_from(segments, start)) {
    if (const auto peak = segment.index().peak(); peak.offset >= start || !peak.offset.valid()) {
      newest = std::max(newest, peak.timestamp);
      continue;
    }
    BatchCursor cursor = segment.cursor_before(start);
    while (cursor.next()) {
      const wire::RecordBatch batch = cursor.batch();
      if (batch.last_offset() < start || batch.record_count() == 0) continue;
      newest = std::max(newest, batch.max_timestamp());
    }
    if (cursor.error()) return cursor.error();
  }
  return newest;
}

}  // namespace faultline::log
