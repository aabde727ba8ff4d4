#pragma once

#include <span>

#include "core/log/leader_epochs.hpp"
#include "core/log/segment.hpp"

/// Finding records in a log's segments, which are in order and leave no gap.
namespace faultline::log {

using Segments = std::span<const Segment>;

/// The batches that hold offsets [from, limit), as far as `max_bytes` goes.
struct Range {
  Offset from;
  Offset limit;
  std::size_t max_bytes = 0;
  /// Gives the first batch whole even if it is larger than `max_bytes`.
  bool at_least_one_batch = true;
};

/// A record found by its time. With an invalid offset: there is none.
struct TimedOffset {
  Offset offset;
  WallTime timestamp = wire::no_timestamp;
  LeaderEpoch epoch;
};

/// From the segment that holds `offset`, or the first if it lies below them all, to the last.
Segments segments_from(Segments segments, Offset offset);

/// The part of `range` that lies in `segment`, which holds `range.from`.
Result<Extent> extent_of(const Segment& segment, const Range& range);
/// Whole batches that have been checked.
struct SoundPart {
  Bytes bytes;
  Offset end;
  /// Whether any of them is a gap: see gap.hpp.
  bool has_gaps = false;
};

/// Reads `extent`, which starts with a whole batch, and keeps the whole batches up to the first
/// that is damaged or disagrees with `epochs`. If that leaves none, it is damaged_data().
Result<SoundPart> sound_part_of(const Segment& segment, const Extent& extent,
                                const LeaderEpochs& epochs);
/// About all the bytes that extent_of() and a read of its result would touch. Reads nothing.
Extent reach_of(const Segment& segment, const Range& range);

/// For a `from` below `limit`, both within the segments. See Log::bytes_between.
std::uint64_t estimate_bytes(Segments segments, Offset from, Offset limit);

/// The first record at or after both `start` and `time`, without its epoch.
Result<TimedOffset> find_by_time(Segments segments, Offset start, WallTime time);
/// Among the batches that reach past `start`.
Result<WallTime> max_timestamp(Segments segments, Offset start);

}  // namespace faultline::log
