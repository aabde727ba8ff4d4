#include "core/group/journal_writer.hpp"

#include "core/runtime/assert.hpp"
#include "core/wire/batch_builder.hpp"

namespace faultline::group {

using wire::ErrorCode;

void JournalWriter::write(const std::vector<JournalRecord>& records, Callback<ErrorCode> done) {
  const WallTime now = runtime_.clock().wall_time();
  wire::BatchBuilder batch;
  for (const JournalRecord& record : records) {
    const Bytes key = encode_key(record);
    const std::optional<Bytes> value = encode_value(record);
    batch.add({.timestamp = now,
               .key = key.view(),
               .value = value ? std::optional(value->view()) : std::nullopt});
  }
  batch.charge(runtime_);
  Write& write = open_.emplace_back();
  write.done = std::move(done);
  write.append = journal_.append(partition_, batch.build().bytes(),
                                 [this, &write](Result<Offset, ErrorCode> outcome) {
                                   write.outcome = outcome;
                                   if (runtime_.perturbed("broker.group-write-times-out")) {
                                     write.outcome = ErrorCode::request_timed_out;
                                   }
                                   report_outcomes();
                                 });
}

void JournalWriter::abandon() {
  for (Write& write : open_) {
    if (!write.outcome) write.outcome = ErrorCode::not_leader_or_follower;
  }
  report_outcomes();
}

void JournalWriter::report_outcomes() {
  while (!open_.empty() && open_.front().outcome) {
    Write write = std::move(open_.front());
    open_.pop_front();
    const auto& offset = *write.outcome;
    if (offset) {
      FAULTLINE_ASSERT(*offset > last_committed_, "{}-{} put a later write at {}, before {}",
                       offsets_topic, partition_, *offset, last_committed_);
      last_committed_ = *offset;
    }
    write.done(offset ? ErrorCode::none : offset.error());
  }
}

ErrorCode offset_write_error(ErrorCode error) {
  switch (error) {
    case ErrorCode::unknown_topic_or_partition:
    case ErrorCode::not_enough_replicas:
    case ErrorCode::not_enough_replicas_after_append: return ErrorCode::coordinator_not_available;
    case ErrorCode::not_leader_or_follower:
    case ErrorCode::kafka_storage_error: return ErrorCode::not_coordinator;
    case ErrorCode::message_too_large:
    case ErrorCode::record_list_too_large:
    case ErrorCode::invalid_fetch_size: return ErrorCode::invalid_commit_offset_size;
    default: return error;
  }
}

ErrorCode group_write_error(ErrorCode error) {
  switch (const ErrorCode mapped = offset_write_error(error)) {
    case ErrorCode::request_timed_out: return ErrorCode::rebalance_in_progress;
    case ErrorCode::invalid_commit_offset_size: return ErrorCode::unknown_server_error;
    default: return mapped;
  }
}

}  // namespace faultline::group
