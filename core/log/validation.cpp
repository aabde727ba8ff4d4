#include "core/log/validation.hpp"

#include "core/wire/record_reader.hpp"

namespace faultline::log {
namespace {

using wire::ErrorCode;

ErrorCode check_envelope(const wire::RecordBatch& batch, const TopicSettings& settings) {
  if (batch.base_offset() != Offset(0)) return ErrorCode::invalid_record;
  if (std::ssize(batch.bytes()) > settings.max_message_bytes) return ErrorCode::message_too_large;
  if (!batch.crc_matches()) return ErrorCode::corrupt_message;

  const wire::ProducerStamp producer = batch.producer();
  if (batch.record_count() != std::int64_t{batch.last_offset_delta()} + 1 || batch.control() ||
      (producer.transactional && !producer.id.valid())) {
    return ErrorCode::invalid_record;
  }
  if (batch.timestamp_type() == TimestampType::log_append_time &&
      settings.message_timestamp_type == TimestampType::create_time) {
    return ErrorCode::invalid_timestamp;
  }
  if (std::ssize(batch.bytes()) > settings.segment_bytes) return ErrorCode::record_list_too_large;
  return ErrorCode::none;
}

bool plausible(WallTime timestamp, WallTime now, const TopicSettings& settings) {
  if (timestamp == wire::no_timestamp) return true;
  const auto limit = [](Duration most) { return WallTime::duration(to_millis(most)); };
  const Duration before = settings.message_timestamp_before_max;
  const Duration after = settings.message_timestamp_after_max;
  return (before == forever || timestamp >= now - limit(before)) &&
         (after == forever || timestamp <= now + limit(after));
}

/// Gives the timestamp that the batch's header should carry.
Result<WallTime, ErrorCode> check_records(wire::RecordReader& records, WallTime now,
                                          const TopicSettings& settings) {
  const bool own_times = settings.message_timestamp_type == TimestampType::create_time;
  const bool needs_keys = settings.compacts();
  WallTime newest = wire::no_timestamp;
  for (Offset expected(0); const auto record = records.next(); expected = expected.next()) {
    if (record->offset != expected || (needs_keys && !record->key)) {
      return ErrorCode::invalid_record;
    }
    if (own_times && !plausible(record->timestamp, now, settings)) {
      return ErrorCode::invalid_timestamp;
    }
    newest = std::max(newest, record->timestamp);
  }
  if (!records.ok()) return ErrorCode::invalid_record;
  return own_times ? newest : now;
}

}  // namespace

Result<ValidBatch, ErrorCode> validate_produced(Runtime& runtime, Payload records,
                                                const TopicSettings& settings) {
  wire::BatchSplitter batches(std::move(records));
  auto batch = batches.next();
  const bool several = batches.next().has_value();
  if (batches.rest() == wire::BatchSplitter::Rest::garbage) return ErrorCode::corrupt_message;
  if (!batch || several || batches.malformed()) return ErrorCode::invalid_record;
  if (const ErrorCode error = check_envelope(*batch, settings); error != ErrorCode::none) {
    return error;
  }
  wire::RecordReader reader(*batch);
  const auto max_timestamp = check_records(reader, runtime.clock().wall_time(), settings);
  reader.charge(runtime);
  if (!max_timestamp) return max_timestamp.error();
  return ValidBatch{std::move(*batch), *max_timestamp};
}

}  // namespace faultline::log
