#include "core/log/segment.hpp"

#include <algorithm>

#include "core/log/gap.hpp"

namespace faultline::log {
namespace {

/// Between this many and twice as many of the latest batches are known by position.
constexpr std::ptrdiff_t latest_kept = 128;

WallTime or_else(WallTime timestamp, WallTime fallback) {
  return timestamp >= WallTime() ? timestamp : fallback;
}

}  // namespace

WallTime Segment::newest() const { return or_else(index_.peak().timestamp, touched_at_); }

bool Segment::full_for(const wire::BatchHeader& batch, const TopicSettings& settings,
                       WallTime now) const {
  const bool dated = started_at_ != wire::no_timestamp && !is_gap(batch);
  const auto age = dated ? or_else(batch.max_timestamp(), now) - started_at_ : 0ms;
  return size_ + batch.size() > static_cast<std::uint64_t>(settings.segment_bytes) ||
         age.count() > to_millis(settings.segment_age) || batch.last_offset() - base_ > INT32_MAX;
}

std::error_code Segment::append(const wire::RecordBatch& batch, const TopicSettings& settings,
                                WallTime now) {
  if (const auto error = file_->append(batch.bytes())) return error;
  unsynced_ = true;
  touched_at_ = now;
  if (started_at_ == wire::no_timestamp && !is_gap(batch)) {
    started_at_ = or_else(batch.max_timestamp(), now);
  }
  note(batch, settings.index_interval_bytes);
  return {};
}

void Segment::seal() {
  index_.seal();
  // Readers at the tail are a few batches behind at most, and a log may have many segments.
  constexpr std::ptrdiff_t kept = 8;
  latest_ = {latest_.end() - std::min(kept, std::ssize(latest_)), latest_.end()};
}

std::error_code Segment::truncate(Offset offset) {
  const auto cut = locate(offset);
  if (!cut) return cut.error();
  if (const auto error = file_->truncate(cut->position)) return error;
  unsynced_ = true;
  index_.drop_from(offset);
  auto error = load(std::move(index_), [](const wire::RecordBatch&) { return true; });
  if (!error && end_ != cut->base) error = damaged_data();
  // Even if the load stopped short, for the sake of those who ask before the store is given up.
  end_ = cut->base;
  size_ = cut->position;
  return error;
}

std::error_code Segment::load(SegmentIndex index,
                              const std::function<bool(const wire::RecordBatch&)>& accept) {
  const SegmentIndex::OffsetEntry resume = index.last_entry();
  index_ = std::move(index);
  latest_.clear();
  end_ = base_;
  size_ = resume.position;

  BatchCursor first(*file_, landmark_at({}));
  started_at_ = wire::no_timestamp;
  while (started_at_ == wire::no_timestamp && first.next()) {
    if (!is_gap(first.batch())) started_at_ = or_else(first.batch().max_timestamp(), touched_at_);
  }
  BatchCursor cursor(*file_, landmark_at(resume));
  while (cursor.next()) {
    const wire::RecordBatch batch = cursor.batch();
    if (!accept(batch)) return damaged_data();
    // Recovery runs before the topic's own settings are known.
    note(batch, TopicSettings().index_interval_bytes);
  }
  if (cursor.error()) return cursor.error();
  return latest_.empty() == empty() ? std::error_code() : damaged_data();
}

Result<Extent> Segment::locate(Offset offset) const {
  if (offset >= end_) return Extent{size_, 0, end_};
  if (const Extent found = locate_among_latest(offset); found.size > 0) return found;
  BatchCursor cursor = cursor_before(offset);
  while (cursor.next()) {
    const wire::RecordBatch batch = cursor.batch();
    if (batch.last_offset() >= offset) {
      return Extent{cursor.position(), batch.size(), batch.base_offset()};
    }
  }
  return cursor.error() ? cursor.error() : damaged_data();
}

Landmark Segment::landmark_before(Offset offset) const {
  if (offset >= end_) return {size_, end_};
  const Extent found = locate_among_latest(offset);
  return found.size > 0 ? Landmark{found.position, found.base}
                        : landmark_at(index_.entry_before(offset));
}

Landmark Segment::landmark_at(const SegmentIndex::OffsetEntry& entry) const {
  return entry.offset.valid() ? Landmark{entry.position, Offset(), entry.offset}
                              : Landmark{0, base_};
}

void Segment::note(const wire::BatchHeader& batch, std::size_t index_interval) {
  index_.add(batch, size_, index_interval);
  if (std::ssize(latest_) == 2 * latest_kept) {
    latest_.erase(latest_.begin(), latest_.begin() + latest_kept);
  }
  latest_.push_back({batch.base_offset(), size_});
  size_ += batch.size();
  end_ = batch.end_offset();
}

Extent Segment::locate_among_latest(Offset offset) const {
  const auto later = std::ranges::upper_bound(latest_, offset, {}, &Place::base);
  if (later == latest_.begin()) return {};
  const auto [base, position] = *(later - 1);
  return {position, (later == latest_.end() ? size_ : later->position) - position, base};
}

}  // namespace faultline::log
