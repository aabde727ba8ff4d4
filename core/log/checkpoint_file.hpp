#pragma once

#include <map>

#include "core/log/storage.hpp"
#include "core/runtime/timer.hpp"

namespace faultline::log {

/// One of the files that hold an offset for each partition. It is written an interval after a
/// change, and only if its text differs.
class CheckpointFile {
 public:
  /// A partition that is missing has offset 0.
  using Offsets = std::map<TopicPartition, Offset>;

  /// Reads the file, and takes a damaged one for empty. `collect` gives what it should hold.
  CheckpointFile(Storage& storage, std::string_view name, Duration interval,
                 std::function<Offsets()> collect);

  bool exists() const { return !text_.empty(); }
  /// What it held when it was last read or written.
  Offsets offsets() const;

  void note_change() {
    if (!timer_.running()) timer_.start(interval_);
  }
  /// `done` runs once the offsets as of now, or later ones, are durable.
  Handle save(Callback<> done);

 private:
  void write();

  Storage& storage_;
  std::string path_;
  Duration interval_;
  std::function<Offsets()> collect_;
  std::string text_;
  Timer timer_;
  DiskJobs jobs_;
  bool writing_ = false;
  std::vector<Callback<>> waiting_;
};

struct Checkpoints {
  CheckpointFile recovery_points;
  CheckpointFile log_starts;
  CheckpointFile high_watermarks;
  CheckpointFile first_dirty_offsets;
};

}  // namespace faultline::log
