#include "core/log/gap.hpp"
#include "core/log/log.hpp"
#include "core/log/salvage.hpp"

namespace faultline::log {

using wire::ErrorCode;

template <class Content, class Fetch>
Result<Content, ErrorCode> Log::fetch(Range& range, Fetch fetch_extent) {
  if (!holds(range.from)) return ErrorCode::offset_out_of_range;
  Runtime& runtime = storage_.runtime();
  while (const Segment* segment = segment_of(range)) {
    auto extent = extent_of(*segment, range);
    if (!extent) return read_failure(extent.error(), range.from);
    if (extent->size == 0) break;
    if (!recent_.cover(range.from, runtime.clock().now())) {
      runtime.charge(Work::checksum_byte, extent->size);
      const auto sound = sound_part_of(*segment, *extent, state_.epochs);
      if (!sound) return read_failure(sound.error(), range.from);
      // A follower that starts in a gap has nothing else to tell it the gap's epoch.
      const bool at_start = range.from == start_offset();
      const Bytes batches = sound->has_gaps ? without_gaps(sound->bytes, at_start) : sound->bytes;
      if (batches.empty() && sound->end < std::min(range.limit, end_offset())) {
        range.from = sound->end;
        continue;
      }
      range.limit = sound->end;
      // A gap that reaches the limit is served, or the reader would never get there.
      if (sound->has_gaps) return batches.empty() ? sound->bytes : batches;
      extent->size = batches.size();
    }
    auto content = (segment->file().*fetch_extent)(extent->position, extent->size);
    if (!content) return read_failure(content.error(), range.from);
    return std::move(*content);
  }
  range.limit = range.from;
  return Content();
}

Result<Payload, ErrorCode> Log::share_and_narrow(Range& range) {
  if (storage_.runtime().perturbed("broker.log-read-is-short")) {
    range.max_bytes = std::min<std::size_t>(range.max_bytes, 3 * wire::batch_header_size);
  }
  return fetch<Payload>(range, &File::share);
}

Result<Payload, ErrorCode> Log::share(const Range& range) {
  Range given = range;
  return share_and_narrow(given);
}

Result<CommittedRead, ErrorCode> Log::share_committed(const Range& range) {
  Range given = range;
  auto records = share_and_narrow(given);
  if (!records) return records.error();
  return CommittedRead{std::move(*records), aborted_between(given.from, given.limit)};
}

Result<Bytes, ErrorCode> Log::read(const Range& range) {
  Range given = range;
  return fetch<Bytes>(given, &File::read);
}

bool Log::cached(const Range& range) const {
  const Segment* segment = segment_of(range);
  if (segment == nullptr) return true;
  const Extent reach = reach_of(*segment, range);
  return segment->file().cached(reach.position, reach.size);
}

Handle Log::prefetch(const Range& range, Callback<> done) {
  const Segment* segment = segment_of(range);
  if (segment == nullptr) return storage_.runtime().clock().soon(std::move(done));
  const Extent reach = reach_of(*segment, range);
  // A read that fails here fails again in share() or read(), which report it.
  return segment->file().prefetch(reach.position, reach.size,
                                  [done = std::move(done)](std::error_code) mutable { done(); });
}

std::uint64_t Log::bytes_between(Offset from, Offset limit) const {
  if (segment_of({from, limit}) == nullptr) return 0;
  return estimate_bytes(state_.segments, from, limit);
}

Result<TimedOffset, ErrorCode> Log::offset_for_time(WallTime time) {
  const auto found = find_by_time(state_.segments, start_offset(), time);
  if (!found) return read_failure(found.error(), start_offset());
  return TimedOffset{found->offset, found->timestamp, epoch_at(found->offset)};
}

Result<TimedOffset, ErrorCode> Log::offset_of_max_timestamp() {
  const auto newest = max_timestamp(state_.segments, start_offset());
  if (!newest) return read_failure(newest.error(), start_offset());
  return offset_for_time(*newest);
}

const Segment* Log::segment_of(const Range& range) const {
  if (range.from < start_offset() || range.from >= std::min(range.limit, end_offset())) {
    return nullptr;
  }
  return &segments_from(state_.segments, range.from).front();
}

void Log::fail_to_read(std::error_code error, Offset from) {
  if (error == damaged_data() && !storage_.failed()) {
    storage_.runtime().probe("log.damage-found");
    storage_.runtime().log(LogLevel::error,
                           "{} has damaged bytes, met in reading from offset {}; all from the "
                           "damage to offset {} is lost unless another replica has it",
                           directory_.path(), from, end_offset() - 1);
    // Recovery reads all above the last snapshot, and rebuilds the indexes, which may be to blame.
    drop_snapshots_above(segments_from(state_.segments, from).front().base());
    note_damage(storage_, directory_);
  }
  storage_.check(error);
}

ErrorCode Log::read_failure(std::error_code error, Offset from) {
  fail_to_read(error, from);
  return ErrorCode::kafka_storage_error;
}

}  // namespace faultline::log
