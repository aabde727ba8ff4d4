#include "core/log/recovery.hpp"

#include <algorithm>

#include "core/log/lookup.hpp"
#include "core/log/salvage.hpp"

namespace faultline::log {
namespace {

/// Reads a log's segments, each time on another assumption about how much of them is sound.
class Recovery {
 public:
  Recovery(Storage& storage, LogDirectory& directory) : storage_(storage), directory_(directory) {}

  LogState run(Offset recovery_point) {
    const LogDirectory::Listing listing = directory_.list();
    for (const Offset base : listing.segments) {
      auto segment = directory_.open_segment(base);
      if (!segment) return {};
      state_.segments.push_back(std::move(*segment));
    }
    first_base_ = state_.first_base();
    journaled_ = directory_.recover_epoch_journal();
    state_.snapshots = listing.snapshots;
    if (!resume_from_a_snapshot(recovery_point)) {
      state_.start = first_base_;
      state_.epochs = {};
      state_.producers = {};
      state_.aborted = {};
      if (storage_.disk().exists(directory_.aborted_path())) state_.aborted.mark_unsaved();
      scan(Offset());
    }
    if (storage_.failed()) return {};
    const Offset flushed = listing.snapshots.empty() ? Offset() : listing.snapshots.back();
    if (take_note_of_damage(storage_, directory_) || sound_end() < flushed) keep_unsound_rest();
    if (storage_.failed()) return {};
    drop_unsound_rest();
    report_loss_below(flushed);
    return std::move(state_);
  }

 private:
  /// Deletes the snapshots that it cannot use on the way.
  bool resume_from_a_snapshot(Offset recovery_point) {
    for (; !state_.snapshots.empty(); state_.snapshots.pop_back()) {
      const Offset snapshot = state_.snapshots.back();
      const bool covered = snapshot <= recovery_point && snapshot >= first_base_;
      if (covered && resume_from(snapshot)) return true;
      if (covered) storage_.runtime().probe("log.snapshot-disagrees");
      directory_.discard_snapshot(snapshot);
    }
    return false;
  }

  /// False if the other files disagree with the snapshot, as after half a truncation.
  bool resume_from(Offset snapshot) {
    auto producers = directory_.read_snapshot(snapshot);
    auto epochs = LeaderEpochs::parse(storage_.read_if_present(directory_.epochs_path()).text());
    if (!producers || !epochs) return false;
    auto aborted = read_aborted(*producers);
    if (!aborted) return false;
    state_.aborted = std::move(*aborted);
    state_.aborted.drop_from(snapshot);
    // The epochs were cut to the log's start when they were saved, so the start was that high.
    state_.start = std::clamp(epochs->first_start(), first_base_, snapshot);
    state_.producers = std::move(*producers);
    state_.epochs = std::move(*epochs);
    state_.epochs.drop_from(snapshot);
    storage_.runtime().probe("log.recovered-from-snapshot");
    return scan(snapshot);
  }

  /// None if the file is damaged, or missing from a log that had one.
  std::optional<AbortedIndex> read_aborted(const ProducerTable& producers) {
    const std::string path = directory_.aborted_path();
    if (!producers.knows_a_marker() && !storage_.disk().exists(path)) return AbortedIndex();
    return AbortedIndex::parse(storage_.read_if_present(path).view());
  }

  /// Loads segments up to the first flaw. False if that lies below `trusted`.
  bool scan(Offset trusted) {
    sound_segments_ = 0;
    Offset end = state_.segments.empty() ? Offset() : first_base_;
    while (sound_segments_ < state_.segments.size()) {
      Segment& segment = state_.segments[sound_segments_];
      if (segment.base() > end) break;
      if (segment.base() < end) {
        storage_.runtime().probe("log.superseded-segment-found");
        state_.superseded.push_back(segment.base());
        state_.segments.erase(state_.segments.begin() + std::ptrdiff_t(sound_segments_));
        continue;
      }
      ++sound_segments_;
      const std::error_code flaw = load(segment, trusted);
      end = segment.end();
      if (flaw && flaw != damaged_data()) storage_.check(flaw);
      if (flaw) break;
    }
    return end >= trusted && !storage_.failed();
  }

  std::error_code load(Segment& segment, Offset trusted) {
    const Offset base = segment.base();
    const auto accept = [&](const wire::RecordBatch& batch) {
      storage_.runtime().charge(Work::checksum_byte, batch.size());
      if (batch.base_offset() >= trusted) {
        const LeaderEpoch expected = journaled_.epoch_at(batch.base_offset());
        if (expected.valid() && expected != batch.leader_epoch()) {
          storage_.runtime().probe("log.epoch-journal-disagrees");
          return false;
        }
        // Without a journal, this much still shows. Reads would refuse such a log for ever.
        if (batch.leader_epoch() < state_.epochs.latest()) return false;
        state_.track(batch);
        return true;
      }
      const Offset last = batch.last_offset();
      return last < trusted &&
             (last < state_.start || state_.epochs.epoch_at(last) == batch.leader_epoch());
    };
    if (base < trusted) {
      const std::error_code flaw =
          segment.load(directory_.read_index(base, trusted), std::ref(accept));
      // An early flaw may be the index's own.
      if (flaw != damaged_data() || segment.end() >= trusted) return flaw;
      storage_.runtime().probe("log.index-rebuilt");
    }
    return segment.load(SegmentIndex(base), std::ref(accept));
  }

  Offset sound_end() const {
    return sound_segments_ == 0 ? Offset() : state_.segments[sound_segments_ - 1].end();
  }

  void keep_unsound_rest() {
    for (std::size_t index = 0; index < state_.segments.size(); ++index) {
      Segment& segment = state_.segments[index];
      const bool read = index < sound_segments_;
      set_aside(storage_, directory_, segment, read ? segment.size() : 0,
                read ? segment.end() : segment.base());
    }
  }

  void drop_unsound_rest() {
    std::vector<Segment>& segments = state_.segments;
    std::uint64_t dropped = 0;
    for (; segments.size() > sound_segments_; segments.pop_back()) {
      storage_.runtime().probe("log.segment-after-flaw-dropped");
      dropped += segments.back().file().size();
      directory_.discard_segment(segments.back().base());
    }
    for (Segment& segment : segments) {
      if (segment.end() >= state_.recovery_point()) segment.mark_unsynced();
      if (&segment != &segments.back()) segment.seal();
      if (segment.file().size() == segment.size()) continue;
      storage_.runtime().probe("log.torn-tail-cut");
      dropped += segment.file().size() - segment.size();
      storage_.check(segment.file().truncate(segment.size()));
    }
    if (dropped > 0) {
      storage_.runtime().log(LogLevel::warning, "{} is cut at offset {}, losing {} bytes",
                             directory_.path(), state_.end(), dropped);
    }
  }

  void report_loss_below(Offset flushed) {
    if (state_.end() >= flushed) return;
    storage_.runtime().probe("log.flushed-records-lost");
    storage_.runtime().log(
        LogLevel::error,
        "{} had flushed offsets {} to {}, which are lost unless another replica has them",
        directory_.path(), state_.end(), flushed - 1);
  }

  Storage& storage_;
  LogDirectory& directory_;
  LogState state_;
  /// Says nothing of batches from before the log had a journal.
  LeaderEpochs journaled_;
  Offset first_base_;
  std::size_t sound_segments_ = 0;
};

}  // namespace

LogState recover(Storage& storage, LogDirectory& directory, Offset recovery_point) {
  return Recovery(storage, directory).run(recovery_point);
}

Result<ProducerTable> replay_producers(Storage& storage, LogDirectory& directory,
                                       const LogState& state) {
  std::optional<ProducerTable> saved;
  // What lay between an older one and the first segment may have ended a transaction.
  if (!state.snapshots.empty() && state.snapshots.back() >= state.first_base()) {
    saved = directory.read_snapshot(state.snapshots.back());
  }
  if (saved) storage.runtime().probe("log.producers-replayed-from-snapshot");
  const Offset from = saved ? state.snapshots.back() : state.first_base();
  ProducerTable producers = std::move(saved).value_or(ProducerTable());
  for (const Segment& segment : segments_from(state.segments, from)) {
    BatchCursor cursor = segment.cursor_before(from);
    while (cursor.next()) {
      if (const auto batch = cursor.batch(); batch.end_offset() > from) producers.add(batch);
    }
    if (cursor.error()) return cursor.error();
  }
  return producers;
}

}  // namespace faultline::log
