#include "core/log/cleaning_pass.hpp"

#include <algorithm>

#include "core/runtime/events.hpp"

namespace faultline::log {
namespace {

/// A group's commits supersede each other at once, so a day's markers would be nearly all of
/// __consumer_offsets. Its only readers are followers and coordinators, which do without them.
Duration marker_retention_of(const Log& log) {
  return log.partition().topic == offsets_topic ? Duration::zero()
                                                : log.settings().delete_retention;
}

}  // namespace

CleaningPass::CleaningPass(Log& log, Offset limit, Callback<> done)
    : log_(log),
      storage_(log.storage_),
      state_(log.state_),
      limit_(limit),
      done_(std::move(done)),
      compaction_(storage_.runtime(), state_, limit,
                  storage_.settings().log_cleaner_dedupe_buffer_size,
                  log.settings().delete_retention, marker_retention_of(log)),
      slice_bytes_(std::max(storage_.settings().log_cleaner_io_buffer_size, 1)),
      bytes_before_(log.size_in_bytes()),
      position_(state_.first_base()),
      step_(log.flusher_.request(Flusher::Depth::recovery_point, [this] { pause(); })),
      jobs_(storage_) {}

void CleaningPass::abandon() {
  storage_.runtime().probe("log.cleaning-abandoned");
  if (!copy_) return;
  log_.directory_.discard_cleaned(copy_->base());
  // prepare_swap() may have deleted them.
  std::ranges::find(state_.segments, copy_->base(), &Segment::base)->index().mark_unsaved();
}

void CleaningPass::pause() {
  Runtime& runtime = storage_.runtime();
  step_ =
      runtime.clock().after(runtime.perturbing_delay("broker.cleaner-pauses"), [this] { work(); });
}

void CleaningPass::work() {
  // A slice of compressed batches can be much more work than its size.
  const std::uint64_t enough = compaction_.bytes_handled() + slice_bytes_;
  while (compaction_.bytes_handled() < enough) {
    if (storage_.failed()) return;
    const Segment& source = segments_from(state_.segments, position_).front();
    const auto batch = slice_.next();
    if (!batch) return read_slice(source);
    position_ = batch->end_offset();
    if (surveying_) {
      survey(source, *batch);
    } else if (!rewrite(source, *batch)) {
      return;
    }
  }
  pause();
}

void CleaningPass::read_slice(const Segment& source) {
  const Range range{position_, source.end(), slice_bytes_};
  const auto read = [this, range](std::error_code = {}) {
    if (storage_.failed()) return;
    const Segment& segment = segments_from(state_.segments, range.from).front();
    const auto extent = extent_of(segment, range);
    if (!extent) return log_.fail_to_read(extent.error(), range.from);
    storage_.runtime().charge(Work::checksum_byte, extent->size);
    auto sound = sound_part_of(segment, *extent, state_.epochs);
    if (!sound) return log_.fail_to_read(sound.error(), range.from);
    slice_ = wire::BatchSplitter(std::move(sound->bytes));
    pause();
  };
  const Extent reach = reach_of(source, range);
  if (source.file().cached(reach.position, reach.size)) return read();
  // A read that fails here fails again there, and is reported.
  step_ = source.file().prefetch(reach.position, reach.size, read);
}

void CleaningPass::survey(const Segment& source, const wire::RecordBatch& batch) {
  compaction_.survey(batch);
  if (position_ < limit_ && !compaction_.full()) return;
  if (position_ < limit_) storage_.runtime().probe("log.key-map-full");
  limit_ = source.end();
  surveying_ = false;
  position_ = state_.first_base();
  slice_ = wire::BatchSplitter({});
}

bool CleaningPass::rewrite(const Segment& source, const wire::RecordBatch& batch) {
  if (!copy_) {
    auto segment = log_.directory_.create_cleaned(source.base());
    if (!segment) return false;
    copy_.emplace(std::move(*segment));
  }
  // What lies past the survey's end only fills up the last segment.
  const auto kept = batch.base_offset() < compaction_.end() ? compaction_.sift(batch) : batch;
  if (!storage_.check(copy_->add(source, batch, kept, log_.settings()))) return false;
  if (position_ < source.end()) return true;
  const Segment& next = segments_from(state_.segments, position_).front();
  if (position_ < limit_ && copy_->has_room_for(next, log_.settings())) return true;
  finish_copy();
  return false;
}

void CleaningPass::finish_copy() {
  if (!storage_.check(copy_->finish(log_.settings()))) return;
  if (copy_->changed()) return prepare_swap();
  const Offset base = copy_->base();
  copy_.reset();
  log_.directory_.discard_cleaned(base);
  go_on_or_finish();
}

// All that would be wrong beside the new segment goes first. The old ones can do without it.
void CleaningPass::prepare_swap() {
  Segment& cleaned = copy_->segment();
  storage_.runtime().observe(event::Compacting{storage_.settings().broker_id, log_.partition(),
                                               cleaned.base(), cleaned.end()});
  log_.directory_.discard_indexes(cleaned.base());
  // An older snapshot may have a transaction open whose marker is about to go.
  const auto valid = std::ranges::lower_bound(state_.snapshots, cleaned.end());
  std::for_each(state_.snapshots.begin(), valid,
                [&](Offset snapshot) { log_.directory_.discard_snapshot(snapshot); });
  state_.snapshots.erase(state_.snapshots.begin(), valid);
  state_.aborted.drop(compaction_.take_spent_markers());

  if (cleaned.take_unsynced()) jobs_.add(cleaned.file().sync(jobs_.completion()));
  jobs_.add(log_.flusher_.request(Flusher::Depth::recovery_point, jobs_.completion()));
  // Recovery uses no snapshot above the checkpoint, and would have to read the whole log.
  jobs_.add(log_.checkpoints_.recovery_points.save(jobs_.completion()));
  jobs_.then([this] { swap(); });
}

void CleaningPass::swap() {
  Segment& cleaned = copy_->segment();
  if (!log_.directory_.swap_in_cleaned(cleaned.base())) return;
  const auto first = std::ranges::lower_bound(state_.segments, cleaned.base(), {}, &Segment::base);
  const auto last = std::ranges::lower_bound(state_.segments, cleaned.end(), {}, &Segment::base);
  std::for_each(first + 1, last,
                [&](const Segment& old) { state_.superseded.push_back(old.base()); });
  // The last close of the old file frees its blocks, which takes long. A sync makes that the disk's
  // business, where the loop would have to wait.
  first->file().sync([](std::error_code) {}).detach();
  *first = std::move(cleaned);
  state_.segments.erase(first + 1, last);
  copy_.reset();
  log_.recent_ = {};
  log_.flusher_.note_swap();
  step_ = log_.flusher_.request(Flusher::Depth::recovery_point, [this] { go_on_or_finish(); });
}

void CleaningPass::go_on_or_finish() {
  if (position_ < limit_) return pause();
  state_.first_dirty = std::max(state_.first_dirty, compaction_.end());
  log_.checkpoints_.first_dirty_offsets.note_change();
  storage_.runtime().log(LogLevel::info, "{} is compacted below offset {}: {} bytes are now {}",
                         log_.partition(), compaction_.end(), bytes_before_, log_.size_in_bytes());
  step_ = storage_.runtime().clock().soon(std::move(done_));
}

}  // namespace faultline::log
