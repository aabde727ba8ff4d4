#pragma once

#include <optional>
#include <vector>

#include "core/wire/record_batch.hpp"

namespace faultline::log {

/// A segment's sparse indexes by offset and by time, as its .index and .timeindex files hold them.
class SegmentIndex {
 public:
  struct OffsetEntry {
    /// The last offset of the batch at `position`.
    Offset offset;
    std::uint64_t position = 0;
  };

  struct TimeEntry {
    /// The largest so far in the segment.
    WallTime timestamp = wire::no_timestamp;
    /// The last offset of the first batch that has it.
    Offset offset;
  };

  /// Brings one file up to date: cut it to `keep` bytes, then append `bytes`.
  struct Update {
    std::size_t keep;
    Bytes bytes;
  };

  explicit SegmentIndex(Offset base) : base_(base) {}
  /// Takes the files' entries for offsets below `limit`, as far as they make sense.
  SegmentIndex(Offset base, ByteView offset_file, ByteView time_file, Offset limit);

  /// Takes note of the next batch. The one that the last entry names may be added again.
  void add(const wire::BatchHeader& batch, std::uint64_t position, std::size_t interval_bytes);
  /// Makes the last time entry the peak, where Kafka looks for it in a rolled segment.
  void seal();
  /// Afterwards the batches from last_entry() on must be added again, for the sake of the peak.
  void drop_from(Offset offset);

  /// With an invalid offset and position 0 if there is none.
  OffsetEntry last_entry() const { return offsets_.empty() ? OffsetEntry() : offsets_.back(); }
  TimeEntry peak() const { return peak_; }
  /// Names a batch at or before the one that holds `offset`, or is as last_entry() with none.
  OffsetEntry entry_before(Offset offset) const;
  /// No record below the result is as new as `time`.
  Offset offset_before(WallTime time) const;

  /// What the files were found to hold may not be durable, so both get an update.
  void mark_unsynced() { saved_offsets_.stale = saved_times_.stale = true; }
  /// The files are gone.
  void mark_unsaved() { saved_offsets_ = saved_times_ = {}; }
  /// None if the file is up to date. The index counts on the caller to apply it.
  std::optional<Update> take_offset_file_update();
  std::optional<Update> take_time_file_update();

 private:
  /// How a file stands to the entries in memory.
  struct Saved {
    std::size_t entries = 0;
    /// It may be missing or unsynced, or hold more than those.
    bool stale = true;

    void limit_to(std::size_t count);
  };

  Offset base_;
  std::vector<OffsetEntry> offsets_;
  std::vector<TimeEntry> times_;
  TimeEntry peak_;
  Saved saved_offsets_;
  Saved saved_times_;
};

}  // namespace faultline::log
