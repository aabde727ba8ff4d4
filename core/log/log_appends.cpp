#include "core/log/gap.hpp"
#include "core/log/log.hpp"
#include "core/log/validation.hpp"
#include "core/runtime/assert.hpp"
#include "core/runtime/events.hpp"

namespace faultline::log {
namespace {

/// Each longest_gap offsets take a segment, so a damaged offset must not ask for millions.
constexpr std::int64_t longest_leap = 256 * longest_gap;

WallTime reported_time(WallTime time, const TopicSettings& settings) {
  const bool brokers_time = settings.message_timestamp_type == TimestampType::log_append_time;
  return brokers_time ? time : wire::no_timestamp;
}

/// What a follower stores for `batch`, which is the batch itself unless the follower has been away
/// for so long that compaction has emptied the marker of a transaction that it has open. That takes
/// all of the transaction's records to be aborted or superseded, so to abort it is right either
/// way.
wire::RecordBatch with_missed_marker(Runtime& runtime, const wire::RecordBatch& batch,
                                     const ProducerTable& producers) {
  if (!batch.control() || batch.record_count() != 0) return batch;
  const wire::ProducerStamp stamp = batch.producer();
  const ProducerTable::Producer* producer = producers.find(stamp.id);
  if (producer == nullptr || !producer->transaction_start.valid()) return batch;
  runtime.probe("log.missed-marker-made-up");
  return wire::marker_batch({stamp.id, stamp.epoch, false, producer->coordinator_epoch},
                            batch.max_timestamp())
      .placed(batch.base_offset(), batch.leader_epoch(), batch.timestamp_type(),
              batch.max_timestamp());
}

}  // namespace

using wire::ErrorCode;

Result<Appended, ErrorCode> Log::append_as_leader(Payload records, LeaderEpoch epoch,
                                                  Origin origin) {
  if (const ErrorCode error = refusal(); error != ErrorCode::none) return error;
  const auto valid = validate_produced(storage_.runtime(), std::move(records), settings_);
  if (!valid) return valid.error();
  const wire::ProducerStamp stamp = valid->batch.producer();
  if (origin == Origin::client && stamp.id.valid() && stamp.base_sequence < 0) {
    return ErrorCode::invalid_record;
  }
  if (const auto* original = state_.producers.original_of(valid->batch)) {
    storage_.runtime().probe("log.retry-recognised");
    return Appended{original->first, original->last + 1,
                    reported_time(original->timestamp, settings_), true};
  }
  if (const ErrorCode error = state_.producers.check(valid->batch); error != ErrorCode::none) {
    storage_.runtime().probe("log.sequence-refused");
    return error;
  }
  return append(valid->batch, epoch, valid->max_timestamp);
}

Result<Appended, ErrorCode> Log::append_marker(const wire::Marker& marker, LeaderEpoch epoch) {
  if (const ErrorCode error = refusal(); error != ErrorCode::none) return error;
  if (const ErrorCode error = state_.producers.check(marker); error != ErrorCode::none) {
    storage_.runtime().probe("log.marker-fenced");
    return error;
  }
  const WallTime now = storage_.runtime().clock().wall_time();
  storage_.runtime().charge(Work::record);
  return append(wire::marker_batch(marker, now), epoch, now);
}

Result<Appended, ErrorCode> Log::append(const wire::RecordBatch& batch, LeaderEpoch epoch,
                                        WallTime max_timestamp) {
  FAULTLINE_ASSERT(epoch.valid(), "{} has a leader without an epoch", partition_);
  const wire::RecordBatch placed =
      batch.placed(end_offset(), epoch, settings_.message_timestamp_type, max_timestamp);
  report_append(placed, true);
  if (!write(placed)) return ErrorCode::kafka_storage_error;
  flush_if_due();
  return Appended{placed.base_offset(), placed.end_offset(),
                  reported_time(max_timestamp, settings_)};
}

ErrorCode Log::append_as_follower(Payload records) {
  ErrorCode error = refusal();
  wire::BatchSplitter batches(std::move(records));
  while (error == ErrorCode::none) {
    const auto batch = batches.next();
    if (!batch) break;
    storage_.runtime().charge(Work::checksum_byte, batch->size());
    error = batch->crc_matches() ? copy(*batch) : ErrorCode::corrupt_message;
  }
  flush_if_due();
  return batches.malformed() ? ErrorCode::corrupt_message : error;
}

ErrorCode Log::copy(const wire::RecordBatch& batch) {
  const auto outcome = [](bool ok) {
    return ok ? ErrorCode::none : ErrorCode::kafka_storage_error;
  };
  const Offset base = batch.base_offset();
  if (batch.end_offset() <= end_offset() || base - end_offset() > longest_leap) {
    return ErrorCode::offset_out_of_range;
  }
  // The first segment cannot roll yet (see make_room_for), and its indexes reach only so far.
  const bool must_fit = state_.segments.empty() || first_name_sync_.pending();
  if (must_fit && batch.end_offset() - state_.first_base() > longest_gap) {
    return ErrorCode::not_leader_or_follower;
  }
  if (base < end_offset() && !is_gap(batch)) return restart_with(batch);
  if (!is_gap(batch)) report_append(batch, false);
  if (base > end_offset()) {
    storage_.runtime().probe("log.gap-copied");
    // Compaction keeps the first batch of each epoch, so a gap belongs to the batch before it.
    const LeaderEpoch before = epoch_at(end_offset() - 1);
    if (!fill_gap(base, before.valid() ? before : batch.leader_epoch())) return outcome(false);
  }
  if (is_gap(batch)) return outcome(fill_gap(batch.end_offset(), batch.leader_epoch()));
  return outcome(write(with_missed_marker(storage_.runtime(), batch, state_.producers)));
}

// DeleteRecords can put a leader's start inside a batch, and there its follower starts afresh.
ErrorCode Log::restart_with(const wire::RecordBatch& batch) {
  if (state_.segments.size() != 1 || !state_.segments[0].empty() || !state_.expired.empty()) {
    return ErrorCode::offset_out_of_range;
  }
  storage_.runtime().probe("log.start-inside-a-batch");
  report_append(batch, false);
  auto segment = directory_.move_segment(end_offset(), batch.base_offset());
  if (!segment) return ErrorCode::kafka_storage_error;
  state_.segments[0] = std::move(*segment);
  journaled_ = {};
  const bool written = write(batch);
  state_.start = std::min(state_.start, end_offset());
  state_.epochs.drop_below(state_.start);
  return written ? ErrorCode::none : ErrorCode::kafka_storage_error;
}

bool Log::fill_gap(Offset end, LeaderEpoch epoch) {
  bool written = true;
  while (written && end_offset() < end) {
    written = write(gap_batch(end_offset(), std::min(end, end_offset() + longest_gap), epoch));
  }
  // Only a read that checks the batches leaves out the gaps.
  recent_ = {};
  return written;
}

ErrorCode Log::refusal() const {
  if (storage_.failed()) return ErrorCode::kafka_storage_error;
  return writable() ? ErrorCode::none : ErrorCode::not_leader_or_follower;
}

void Log::report_append(const wire::RecordBatch& batch, bool as_leader) {
  storage_.runtime().observe(event::Appended{storage_.settings().broker_id, partition_,
                                             batch.base_offset(), batch.end_offset(),
                                             batch.leader_epoch(), as_leader, batch.bytes()});
}

bool Log::write(const wire::RecordBatch& batch) {
  const WallTime now = storage_.runtime().clock().wall_time();
  if (!make_room_for(batch, now)) return false;
  const LeaderEpoch epoch = batch.leader_epoch();
  if (std::exchange(journaled_, epoch) != epoch && !directory_.journal_epoch(epoch, end_offset())) {
    return false;
  }
  recent_.note(end_offset(), storage_.runtime().clock().now());
  if (!storage_.check(state_.segments.back().append(batch, settings_, now))) return false;
  state_.track(batch);
  flusher_.note_appended(batch.size());
  alert_cleaner();
  return true;
}

bool Log::make_room_for(const wire::BatchHeader& batch, WallTime now) {
  // If a power loss took the first segment and left the second, recovery would put that down to
  // retention. So there is no second until the first one's name is durable.
  if (state_.segments.empty()) {
    if (!roll()) return false;
    first_name_sync_ = storage_.disk().sync_directory(
        directory_.path(), [this](std::error_code outcome) { storage_.check(outcome); });
    return true;
  }
  const Segment& active = state_.segments.back();
  if (first_name_sync_.pending() || active.empty()) return true;
  const bool rolls = active.full_for(batch, settings_, now) ||
                     storage_.runtime().perturbed("broker.segment-rolls-early");
  return !rolls || roll_and_flush();
}

bool Log::roll_and_flush() {
  if (!roll()) return false;
  storage_.runtime().log(LogLevel::debug, "{} rolls at offset {}", partition_, end_offset());
  flusher_.request(Flusher::Depth::recovery_point);
  return !storage_.failed();
}

bool Log::roll() {
  // A log that was cut just after a swap can end where a segment began that is still on disk.
  if (std::erase(state_.superseded, end_offset()) > 0) directory_.discard_segment(end_offset());
  auto segment = directory_.create_segment(end_offset());
  if (!segment) return false;
  if (!state_.segments.empty()) state_.segments.back().seal();
  state_.segments.push_back(std::move(*segment));
  return true;
}

}  // namespace faultline::log
