#include "core/log/flusher.hpp"

#include "core/log/lookup.hpp"
#include "core/runtime/files.hpp"

namespace faultline::log {
namespace {

/// Bounds how much of what is flushed a recovery reads again.
constexpr std::uint64_t recovery_point_interval_bytes = 32 << 20;

}  // namespace

void Flusher::request(Depth depth) {
  wanted_ = std::max(wanted_.value_or(depth), depth);
  requested_ = state_.end();
  if (!round_) begin_round();
}

Handle Flusher::request(Depth depth, Callback<> done) {
  Handle handle = waiting_.emplace_back(std::move(done)).handle();
  request(depth);
  return handle;
}

void Flusher::unsettle(Offset durable, bool checkpoints_too) {
  ++unsettled_;
  checkpoints_fell_ |= checkpoints_too;
  flushed_ = requested_ = durable;
  deletable_ = 0;
  if (round_) {
    storage_.runtime().probe("log.truncated-during-flush");
    round_->end = durable;
    round_->expired = 0;
    round_->snapshot = {};
  }
}

void Flusher::note_swap() {
  swap_unsynced_ = true;
  if (round_) round_->covers_swap = false;
}

void Flusher::begin_round() {
  if (storage_.failed()) return;
  const bool deep = wanted_ == Depth::recovery_point ||
                    bytes_past_recovery_point_ > recovery_point_interval_bytes ||
                    storage_.runtime().perturbed("broker.recovery-point-moves-early");
  // Until a truncation or a swap is durable, a crash may bring back what the old indexes and epochs
  // describe.
  const bool postponed = deep && (!settled() || swap_unsynced_);
  wanted_ = postponed ? std::optional(Depth::recovery_point) : std::nullopt;

  if (deletable_ > 0) delete_one_expired_segment();
  if (!swap_unsynced_) delete_superseded_segments();
  // While superseded segments are on disk, the one that hides them must not go or grow again.
  round_ = {.end = state_.end(),
            .settles = state_.expired.empty() && !swap_unsynced_ ? unsettled_ : 0,
            .expired = swap_unsynced_ ? 0 : state_.expired.size(),
            .covers_swap = swap_unsynced_};
  if (!postponed) round_->waiting = std::exchange(waiting_, {});
  requested_ = round_->end;

  sync_segments();
  if (deep && !postponed) prepare_recovery_point();
  directory_.sync(jobs_);
  if (std::exchange(checkpoints_fell_, false)) {
    jobs_.add(checkpoints_.log_starts.save(jobs_.completion()));
    jobs_.add(checkpoints_.high_watermarks.save(jobs_.completion()));
    jobs_.add(checkpoints_.first_dirty_offsets.save(jobs_.completion()));
  }
  if (const auto delay = storage_.runtime().perturbing_delay("broker.flush-ends-late");
      delay > 0s) {
    jobs_.add(storage_.runtime().clock().after(delay, jobs_.completion()));
  }
  jobs_.then([this] { round_->snapshot.empty() ? end_round() : write_snapshot(); });
}

// One a round, oldest first, and only when the segment after it is durable. So a power loss leaves
// no gap before the live segments, and never an empty directory, which would reset the offsets.
void Flusher::delete_one_expired_segment() {
  directory_.discard_segment(state_.expired.front().base());
  state_.expired.erase(state_.expired.begin());
  --deletable_;
}

void Flusher::delete_superseded_segments() {
  for (const Offset base : std::exchange(state_.superseded, {})) directory_.discard_segment(base);
}

void Flusher::sync_segments() {
  // Expired ones too: recovery stops at the first flaw, in whichever segment.
  for (std::vector<Segment>* segments : {&state_.expired, &state_.segments}) {
    for (Segment& segment : *segments) {
      if (segment.take_unsynced()) jobs_.add(segment.file().sync(jobs_.completion()));
    }
  }
}

void Flusher::prepare_recovery_point() {
  bytes_past_recovery_point_ = 0;
  for (std::vector<Segment>* segments : {&state_.expired, &state_.segments}) {
    for (Segment& segment : *segments) directory_.save_index(segment, jobs_);
  }
  const std::string aborted_path = directory_.aborted_path();
  if (state_.producers.knows_a_marker() && !storage_.disk().exists(aborted_path)) {
    state_.aborted.mark_unsaved();
  }
  if (auto aborted = state_.aborted.take_update()) {
    jobs_.add(
        replace_file(storage_.runtime(), aborted_path, std::move(*aborted), jobs_.completion()));
  }
  if (state_.end() == state_.recovery_point()) return;
  round_->snapshot = state_.producers.encode();
  if (std::string epochs = state_.epochs.format(); epochs != saved_epochs_) {
    saved_epochs_ = std::move(epochs);
    jobs_.add(replace_file(storage_.runtime(), directory_.epochs_path(),
                           Bytes::copy_of(saved_epochs_), jobs_.completion()));
  }
}

void Flusher::write_snapshot() {
  state_.snapshots.push_back(round_->end);
  directory_.save_snapshot(round_->end, std::move(round_->snapshot), jobs_);
  directory_.sync(jobs_);
  jobs_.then([this] {
    drop_spare_snapshots();
    checkpoints_.recovery_points.note_change();
    end_round();
  });
}

// The first in each segment stays, so that a truncation replays little more than one segment.
void Flusher::drop_spare_snapshots() {
  std::vector<Offset> kept;
  for (const Offset snapshot : state_.snapshots) {
    const Offset base = segments_from(state_.segments, snapshot).front().base();
    const bool first_in_segment = snapshot >= base && (kept.empty() || kept.back() < base);
    if (first_in_segment || snapshot == state_.snapshots.back()) {
      kept.push_back(snapshot);
    } else {
      directory_.discard_snapshot(snapshot);
    }
  }
  state_.snapshots = std::move(kept);
}

void Flusher::end_round() {
  Round over = std::move(*round_);
  round_.reset();
  flushed_ = over.end;
  deletable_ = over.expired;
  unsettled_ -= over.settles;
  if (over.covers_swap) swap_unsynced_ = false;
  // Only now can no crash bring back the segments that were deleted.
  state_.aborted.drop_below(state_.expired.empty() ? state_.first_base()
                                                   : state_.expired.front().base());
  if (!settled()) {
    waiting_.insert(waiting_.begin(), std::make_move_iterator(over.waiting.begin()),
                    std::make_move_iterator(over.waiting.end()));
    over.waiting.clear();
  }
  if (wanted_ || !settled() || !state_.expired.empty() || !state_.superseded.empty()) begin_round();

  const Lifeline::Watch self(lifeline_);
  for (Callback<>& done : over.waiting) {
    done();
    if (self.gone()) return;
  }
  if (const auto listener = listener_) listener();  // a copy, since the call may destroy the log
}

}  // namespace faultline::log
