#pragma once

#include "core/log/cleaned_segment.hpp"
#include "core/log/compaction.hpp"
#include "core/log/log.hpp"

namespace faultline::log {

/// Compacts a log's segments below `limit`, a slice at a time. They must not change meanwhile.
///
/// It flushes the log, so that no record goes for the sake of one that a power loss could take.
/// Then it surveys the segments, and replaces them oldest first, each for good before the next: a
/// tombstone or a marker never goes before what it speaks of.
class CleaningPass {
 public:
  /// `done` may destroy the pass. After a disk error or damage it never runs.
  CleaningPass(Log& log, Offset limit, Callback<> done);

  Log& log() const { return log_; }
  std::optional<WallTime> horizon() const { return compaction_.horizon(); }
  /// Clears away what is half done. Destroy the pass next.
  void abandon();

 private:
  void pause();
  void work();
  void read_slice(const Segment& source);
  void survey(const Segment& source, const wire::RecordBatch& batch);
  /// Whether to go on with the slice.
  bool rewrite(const Segment& source, const wire::RecordBatch& batch);
  void finish_copy();
  void prepare_swap();
  void swap();
  void go_on_or_finish();

  Log& log_;
  Storage& storage_;
  LogState& state_;
  Offset limit_;
  Callback<> done_;
  Compaction compaction_;
  std::size_t slice_bytes_;
  std::uint64_t bytes_before_;

  bool surveying_ = true;
  Offset position_;
  /// Checked batches from position_ on.
  wire::BatchSplitter slice_{{}};
  std::optional<CleanedSegment> copy_;
  Handle step_;
  DiskJobs jobs_;
};

}  // namespace faultline::log
