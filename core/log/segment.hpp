#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/log/batch_cursor.hpp"
#include "core/log/segment_index.hpp"

namespace faultline::log {

/// A run of bytes in a segment's file.
struct Extent {
  std::uint64_t position = 0;
  std::size_t size = 0;
  /// Of the batch that it starts with, where that is known.
  Offset base;
};

/// One .log file: the batches for offsets [base, end), and where they lie.
class Segment {
 public:
  /// It counts as empty until load() says otherwise.
  Segment(std::unique_ptr<File> file, Offset base, WallTime now)
      : file_(std::move(file)), base_(base), end_(base), index_(base), touched_at_(now) {}

  Offset base() const { return base_; }
  Offset end() const { return end_; }
  std::uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  File& file() const { return *file_; }
  SegmentIndex& index() { return index_; }
  const SegmentIndex& index() const { return index_; }
  /// Its largest timestamp, or if it has none, when it was last written or opened.
  WallTime newest() const;
  /// The timestamp of its first batch, or if that has none, when it was written or opened.
  /// Gaps do not count, and with nothing else it is wire::no_timestamp.
  WallTime started_at() const { return started_at_; }
  /// Whether the file has changed since the last call.
  bool take_unsynced() { return std::exchange(unsynced_, false); }
  void mark_unsynced() {
    unsynced_ = true;
    index_.mark_unsynced();
  }

  /// Whether `batch` belongs in a new segment, by size or by age. This one is not empty.
  bool full_for(const wire::BatchHeader& batch, const TopicSettings& settings, WallTime now) const;
  [[nodiscard]] std::error_code append(const wire::RecordBatch& batch,
                                       const TopicSettings& settings, WallTime now);
  /// It takes no more batches.
  void seal();
  /// Drops the batch that holds `offset` and all later ones.
  [[nodiscard]] std::error_code truncate(Offset offset);

  /// Takes `index` on trust, then reads and checks the batches from its last entry on, for as long
  /// as `accept` agrees. With damaged_data(), the file holds more than the segment now does.
  [[nodiscard]] std::error_code load(SegmentIndex index,
                                     const std::function<bool(const wire::RecordBatch&)>& accept);

  /// Of the batch that holds `offset`. Reads the file unless that is one of the latest.
  Result<Extent> locate(Offset offset) const;
  /// Never reads: exact for the latest batches and the end, and a little low for the others.
  std::uint64_t position_before(Offset offset) const { return landmark_before(offset).position; }
  /// Its first next() comes to the batch that holds `offset`, or to one a little before.
  BatchCursor cursor_before(Offset offset) const { return {*file_, landmark_before(offset)}; }

 private:
  struct Place {
    Offset base;
    std::uint64_t position;
  };

  void note(const wire::BatchHeader& batch, std::size_t index_interval);
  Landmark landmark_before(Offset offset) const;
  Landmark landmark_at(const SegmentIndex::OffsetEntry& entry) const;
  /// Empty if `offset` lies further back.
  Extent locate_among_latest(Offset offset) const;

  std::unique_ptr<File> file_;
  Offset base_;
  Offset end_;
  std::uint64_t size_ = 0;
  SegmentIndex index_;
  /// Every batch of the tail, where nearly all fetches start and stop.
  std::vector<Place> latest_;
  WallTime touched_at_;
  /// Its age is measured from its first batch.
  WallTime started_at_ = wire::no_timestamp;
  bool unsynced_ = false;
};

}  // namespace faultline::log
