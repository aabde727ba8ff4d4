#pragma once

#include <functional>
#include <vector>

#include "core/log/checkpoint_file.hpp"
#include "core/log/log_directory.hpp"
#include "core/log/log_state.hpp"

namespace faultline::log {

/// Makes one log durable, in rounds. A round covers all that happened before it began, and the
/// requests that come while it runs share the next.
class Flusher {
 public:
  enum class Depth : std::uint8_t {
    /// The batches and the names of their files.
    records,
    /// Also the indexes and epochs, and after them a producer snapshot.
    recovery_point,
  };

  Flusher(Storage& storage, Checkpoints& checkpoints, LogDirectory& directory, LogState& state)
      : storage_(storage),
        checkpoints_(checkpoints),
        directory_(directory),
        state_(state),
        jobs_(storage) {}

  Offset flushed() const { return flushed_; }
  /// False from unsettle() until the files that it speaks of are durable.
  bool settled() const { return unsettled_ == 0; }
  /// Records that no round has been asked for.
  std::int64_t backlog() const { return state_.end() - requested_; }

  void request(Depth depth);
  Handle request(Depth depth, Callback<> done);
  void on_flushed(std::function<void()> listener) { listener_ = std::move(listener); }

  /// Files were cut or deleted, and nothing from `durable` on counts as flushed any more. With
  /// `checkpoints_too`, offsets in the store's checkpoints have fallen as well.
  void unsettle(Offset durable, bool checkpoints_too);
  /// A compacted segment has taken another's name. Until that is durable, a power loss brings back
  /// the old segments, so they stay, and the new one gets no index files.
  void note_swap();
  void note_appended(std::size_t bytes) { bytes_past_recovery_point_ += bytes; }

 private:
  struct Round {
    Offset end;
    /// The changes that it makes durable, counted as unsettled_ is.
    int settles = 0;
    /// How many expired segments may go once it is over.
    std::size_t expired = 0;
    /// Whether it makes the latest swap durable.
    bool covers_swap = false;
    /// To be written for `end`, unless it is empty.
    Bytes snapshot;
    std::vector<Callback<>> waiting;
  };

  void begin_round();
  void delete_one_expired_segment();
  void delete_superseded_segments();
  void sync_segments();
  void prepare_recovery_point();
  void write_snapshot();
  void drop_spare_snapshots();
  void end_round();

  Storage& storage_;
  Checkpoints& checkpoints_;
  LogDirectory& directory_;
  LogState& state_;
  DiskJobs jobs_;

  Offset flushed_{0};
  Offset requested_{0};
  std::optional<Round> round_;
  std::optional<Depth> wanted_;
  std::vector<Callback<>> waiting_;
  int unsettled_ = 0;
  bool checkpoints_fell_ = false;
  bool swap_unsynced_ = false;
  std::size_t deletable_ = 0;
  std::uint64_t bytes_past_recovery_point_ = 0;
  std::string saved_epochs_;
  std::function<void()> listener_;
  Lifeline lifeline_;
};

}  // namespace faultline::log
