#include "core/log/log.hpp"

#include "core/log/cleaner.hpp"
#include "core/log/recovery.hpp"
#include "core/log/retention.hpp"
#include "core/runtime/assert.hpp"
#include "core/runtime/events.hpp"

namespace faultline::log {

Log::Log(Storage& storage, Checkpoints& checkpoints, Cleaner& cleaner, TopicPartition partition,
         std::optional<Checkpointed> checkpointed)
    : storage_(storage),
      checkpoints_(checkpoints),
      cleaner_(cleaner),
      partition_(std::move(partition)),
      settings_(storage.settings().topic_defaults),
      directory_(storage, partition_),
      flusher_(storage, checkpoints, directory_, state_),
      flush_timer_(storage.runtime().clock(),
                   [this] { flusher_.request(Flusher::Depth::records); }) {
  if (checkpointed) recover_from(*checkpointed);
  if (storage_.failed()) return;
  storage_.runtime().observe(
      event::LogOpened{storage_.settings().broker_id, partition_, start_offset(), end_offset()});
  // The records below that start were deleted, so their offsets must not be given out again.
  if (!checkpointed || checkpointed->start <= end_offset()) return;
  storage_.runtime().probe("log.recovered-below-its-start");
  restart_at(checkpointed->start);
}

void Log::recover_from(const Checkpointed& checkpointed) {
  state_ = recover(storage_, directory_, checkpointed.recovery_point);
  state_.start = std::clamp(checkpointed.start, state_.start, end_offset());
  state_.epochs.drop_below(state_.start);
  high_watermark_ = std::clamp(checkpointed.high_watermark, start_offset(), end_offset());
  state_.producers.note_replicated(high_watermark_);
  state_.first_dirty = std::min(checkpointed.first_dirty, end_offset());
  if (!state_.superseded.empty()) flusher_.note_swap();
  flusher_.unsettle(std::max(state_.recovery_point(), start_offset()), false);
}

void Log::configure(const TopicSettings& settings) {
  settings_ = settings;
  flush_timer_.stop();
  flush_if_due();
  alerts_cleaner_ = settings.compacts() && storage_.settings().log_cleaner_enable;
  if (!alerts_cleaner_) cleaner_.interrupt(*this);
  if (!state_.segments.empty()) alert_cleaner();
}

void Log::alert_cleaner() {
  if (std::exchange(alerts_cleaner_, false)) cleaner_.review_later(*this);
}

std::uint64_t Log::size_in_bytes() const {
  std::uint64_t bytes = 0;
  for (const Segment& segment : state_.segments) bytes += segment.size();
  return bytes;
}

void Log::flush_if_due() {
  const std::int64_t backlog = flusher_.backlog();
  if (backlog == 0) return;
  if (backlog >= settings_.flush_messages) {
    flush_timer_.stop();
    flusher_.request(Flusher::Depth::records);
  } else if (settings_.flush_interval != forever && !flush_timer_.running()) {
    flush_timer_.start(settings_.flush_interval);
  }
}

Handle Log::flush(Callback<> done) {
  return flusher_.request(Flusher::Depth::records, std::move(done));
}

void Log::begin_epoch(LeaderEpoch epoch) { state_.epochs.assign(epoch, end_offset()); }

void Log::remember_high_watermark(Offset high_watermark) {
  const Offset within = std::clamp(high_watermark, start_offset(), end_offset());
  if (std::exchange(high_watermark_, within) == within) return;
  checkpoints_.high_watermarks.note_change();
  state_.producers.note_replicated(within);
  alert_cleaner();
}

void Log::truncate_to(Offset offset) {
  if (offset >= end_offset()) return state_.epochs.drop_from(end_offset());
  if (offset < start_offset()) return restart_at(offset);
  const auto batch = segments_from(state_.segments, offset).front().locate(offset);
  if (!batch) return fail_to_read(batch.error(), offset);
  const Offset end = batch->base;
  if (end < start_offset()) return restart_at(end);

  if (end < state_.segments.back().base())
    storage_.runtime().probe("log.truncated-across-segments");
  if (end < state_.recovery_point()) storage_.runtime().probe("log.truncated-below-snapshot");
  cleaner_.interrupt(*this);
  report_truncation(end);
  drop_snapshots_above(end);
  drop_segments_from(end + 1, state_.segments);
  if (const auto error = state_.segments.back().truncate(end)) return fail_to_read(error, end);
  state_.epochs.drop_from(end);
  state_.aborted.drop_from(end);
  auto producers = replay_producers(storage_, directory_, state_);
  if (!producers) return fail_to_read(producers.error(), state_.first_base());
  state_.producers = std::move(*producers);
  state_.producers.note_replicated(high_watermark_);
  settle(std::min(flushed_offset(), end), end < high_watermark_);
}

void Log::restart_at(Offset offset) {
  FAULTLINE_ASSERT(offset.valid(), "{} cannot restart at offset {}", partition_, offset);
  if (offset == start_offset() && offset == end_offset()) return truncate_to(offset);
  if (storage_.failed()) return;
  storage_.runtime().probe("log.restarted-empty");
  cleaner_.interrupt(*this);
  if (offset < end_offset()) report_truncation(offset);
  const bool checkpoints_fall = offset < high_watermark_;

  drop_snapshots_above(Offset());
  expire_segments(state_.segments.size());
  drop_segments_from(offset, state_.expired);
  state_.epochs = {};
  state_.producers = {};
  state_.aborted.drop_from(Offset());
  move_start(offset);
  if (roll()) settle(offset, checkpoints_fall);
}

void Log::raise_start(Offset offset) {
  offset = std::min(offset, end_offset());
  if (offset <= start_offset()) return;
  move_start(offset);
  checkpoints_.log_starts.note_change();
}

void Log::enforce_retention(Offset high_watermark) {
  if (storage_.failed()) return;
  const WallTime now = storage_.runtime().clock().wall_time();
  const WallTime::duration idle(to_millis(storage_.settings().producer_id_expiration));
  state_.producers.expire(now - idle);

  if (storage_.runtime().has(Defect::retention_past_high_watermark)) high_watermark = end_offset();
  const std::size_t count =
      count_expired(state_.segments, settings_, start_offset(), high_watermark, now);
  if (count == 0 || cleaner_.puts_off_retention(*this)) return;
  if (count == state_.segments.size()) {
    storage_.runtime().probe("log.retention-takes-everything");
    if (!roll()) return;
  }
  expire_segments(count);
  if (state_.first_base() > start_offset()) move_start(state_.first_base());
  storage_.runtime().log(LogLevel::info, "{} deletes {} segments, and starts at offset {}",
                         partition_, count, start_offset());
  flusher_.request(Flusher::Depth::recovery_point);
}

void Log::report_truncation(Offset new_end) {
  storage_.runtime().log(LogLevel::info, "{} truncates from offset {} to {}", partition_,
                         end_offset(), new_end);
  storage_.runtime().observe(
      event::Truncated{storage_.settings().broker_id, partition_, end_offset(), new_end});
}

void Log::drop_snapshots_above(Offset offset) {
  for (auto& all = state_.snapshots; !all.empty() && all.back() > offset; all.pop_back()) {
    directory_.discard_snapshot(all.back());
    checkpoints_.recovery_points.note_change();
  }
}

void Log::drop_segments_from(Offset base, std::vector<Segment>& segments) {
  for (; !segments.empty() && segments.back().base() >= base; segments.pop_back()) {
    directory_.discard_segment(segments.back().base());
  }
}

void Log::expire_segments(std::size_t count) {
  const auto first = state_.segments.begin();
  const auto last = first + static_cast<std::ptrdiff_t>(count);
  std::move(first, last, std::back_inserter(state_.expired));
  state_.segments.erase(first, last);
}

void Log::move_start(Offset start) {
  state_.start = start;
  state_.epochs.drop_below(start);
  remember_high_watermark(high_watermark_);
  storage_.runtime().observe(
      event::LogStartMoved{storage_.settings().broker_id, partition_, start});
}

void Log::settle(Offset durable, bool checkpoints_fall) {
  recent_ = {};
  journaled_ = {};
  checkpoints_fall |= state_.first_dirty > end_offset();
  state_.first_dirty = std::min(state_.first_dirty, end_offset());
  flusher_.unsettle(durable, checkpoints_fall);
  remember_high_watermark(high_watermark_);
  flusher_.request(Flusher::Depth::records);
}

}  // namespace faultline::log
