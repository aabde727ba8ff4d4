#include "core/log/segment_index.hpp"

#include <algorithm>

namespace faultline::log {
namespace {

/// The offset from the segment's base, then the position: two int32s.
constexpr std::size_t offset_entry_size = 8;
/// The timestamp, an int64, then the offset from the segment's base.
constexpr std::size_t time_entry_size = 12;

}  // namespace

SegmentIndex::SegmentIndex(Offset base, ByteView offset_file, ByteView time_file, Offset limit)
    : base_(base) {
  // Entries rise strictly and none is all zeros, so what a power loss tore ends the run.
  for (; time_file.size() >= time_entry_size; time_file = time_file.subspan(time_entry_size)) {
    const TimeEntry entry{
        WallTime(WallTime::duration(load_big_endian<std::int64_t>(&time_file[0]))),
        base + load_big_endian<std::uint32_t>(&time_file[8])};
    if (entry.timestamp <= std::max(peak_.timestamp, WallTime()) || entry.offset <= peak_.offset ||
        entry.offset >= limit) {
      break;
    }
    peak_ = times_.emplace_back(entry);
  }
  // Without time entries, only a scan of the whole segment finds the peak.
  for (; offset_file.size() >= offset_entry_size && !times_.empty();
       offset_file = offset_file.subspan(offset_entry_size)) {
    const OffsetEntry entry{base + load_big_endian<std::uint32_t>(&offset_file[0]),
                            load_big_endian<std::uint32_t>(&offset_file[4])};
    const OffsetEntry last = last_entry();
    if (entry.position <= last.position || entry.offset <= last.offset || entry.offset >= limit) {
      break;
    }
    offsets_.push_back(entry);
  }
  saved_times_ = {times_.size(), !time_file.empty()};
  saved_offsets_ = {offsets_.size(), !offset_file.empty()};
}

void SegmentIndex::add(const wire::BatchHeader& batch, std::uint64_t position,
                       std::size_t interval_bytes) {
  // An empty batch keeps its timestamp for its producer's sake, and no record has it.
  if (batch.max_timestamp() > peak_.timestamp && batch.record_count() > 0) {
    peak_ = {batch.max_timestamp(), batch.last_offset()};
  }
  if (position - last_entry().position <= interval_bytes) return;
  offsets_.push_back({batch.last_offset(), position});
  seal();
}

void SegmentIndex::seal() {
  const WallTime indexed = times_.empty() ? WallTime() : times_.back().timestamp;
  if (peak_.timestamp > indexed) times_.push_back(peak_);
}

void SegmentIndex::drop_from(Offset offset) {
  while (!offsets_.empty() && offsets_.back().offset >= offset) offsets_.pop_back();
  while (!times_.empty() && times_.back().offset >= offset) times_.pop_back();
  peak_ = times_.empty() ? TimeEntry() : times_.back();
  saved_offsets_.limit_to(offsets_.size());
  saved_times_.limit_to(times_.size());
}

SegmentIndex::OffsetEntry SegmentIndex::entry_before(Offset offset) const {
  const auto later = std::ranges::upper_bound(offsets_, offset, {}, &OffsetEntry::offset);
  return later == offsets_.begin() ? OffsetEntry() : *(later - 1);
}

Offset SegmentIndex::offset_before(WallTime time) const {
  const auto as_new = std::ranges::lower_bound(times_, time, {}, &TimeEntry::timestamp);
  return as_new == times_.begin() ? base_ : (as_new - 1)->offset;
}

std::optional<SegmentIndex::Update> SegmentIndex::take_offset_file_update() {
  const Saved saved = std::exchange(saved_offsets_, {offsets_.size(), false});
  if (!saved.stale && saved.entries == offsets_.size()) return std::nullopt;
  ByteWriter out;
  for (const OffsetEntry& entry : std::span(offsets_).subspan(saved.entries)) {
    out.put(static_cast<std::uint32_t>(entry.offset - base_));
    out.put(static_cast<std::uint32_t>(entry.position));
  }
  return Update{saved.entries * offset_entry_size, out.finish()};
}

std::optional<SegmentIndex::Update> SegmentIndex::take_time_file_update() {
  const Saved saved = std::exchange(saved_times_, {times_.size(), false});
  if (!saved.stale && saved.entries == times_.size()) return std::nullopt;
  ByteWriter out;
  for (const TimeEntry& entry : std::span(times_).subspan(saved.entries)) {
    out.put<std::int64_t>(entry.timestamp.time_since_epoch().count());
    out.put(static_cast<std::uint32_t>(entry.offset - base_));
  }
  return Update{saved.entries * time_entry_size, out.finish()};
}

void SegmentIndex::Saved::limit_to(std::size_t count) {
  if (count < entries) *this = {count, true};
}

}  // namespace faultline::log
