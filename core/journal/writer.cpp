#include "core/journal/writer.hpp"

#include "core/wire/batch_builder.hpp"

namespace faultline::journal {

using wire::ErrorCode;

Writer::Writer(Runtime& runtime, Journal& journal, std::int32_t partition, Duration timeout)
    : runtime_(runtime),
      journal_(journal),
      partition_(partition),
      timeout_(timeout),
      timer_(runtime.clock(),
             [this] { fail(runtime_.clock().now(), ErrorCode::request_timed_out); }) {}

void Writer::write(std::span<const Entry> entries, const wire::ProducerStamp& producer,
                   Callback<Outcome> done) {
  const WallTime now = runtime_.clock().wall_time();
  wire::BatchBuilder batch;
  for (const auto& [key, value] : entries) {
    batch.add({.timestamp = now,
               .key = key.view(),
               .value = value ? std::optional(value->view()) : std::nullopt});
  }
  batch.charge(runtime_);
  follow(journal_.append(partition_, batch.build(producer).bytes()), std::move(done));
}

void Writer::write(const wire::Marker& marker, Callback<Outcome> done) {
  follow(journal_.append_marker(partition_, marker), std::move(done));
}

void Writer::follow(const Result<Offset, ErrorCode>& end, Callback<Outcome> done) {
  Write& write = open_.emplace_back();
  write.done = std::move(done);
  if (!end) {
    write.error = end.error();
    write.wait = runtime_.clock().soon([this] { report_outcomes(); });
    return;
  }
  write.appended = true;
  write.deadline = runtime_.clock().now() + timeout_;
  timer_.expire_by(write.deadline);
  write.wait = journal_.await(partition_, *end, [this, &write](ErrorCode error) {
    if (!write.error) write.error = error;
    report_outcomes();
  });
}

void Writer::abandon() { fail(Instant::max(), ErrorCode::not_leader_or_follower); }

void Writer::fail(Instant due_by, ErrorCode error) {
  for (Write& write : open_) {
    if (!write.error && write.deadline <= due_by) write.error = error;
  }
  report_outcomes();
}

void Writer::report_outcomes() {
  while (!open_.empty() && open_.front().error) {
    Write write = std::move(open_.front());
    open_.pop_front();
    write.done({*write.error, write.appended});
  }
  open_.empty() ? timer_.stop() : timer_.start_at(open_.front().deadline);
}

ErrorCode coordinator_error(ErrorCode error) {
  switch (error) {
    case ErrorCode::unknown_topic_or_partition:
    case ErrorCode::not_enough_replicas:
    case ErrorCode::not_enough_replicas_after_append: return ErrorCode::coordinator_not_available;
    case ErrorCode::not_leader_or_follower:
    case ErrorCode::kafka_storage_error: return ErrorCode::not_coordinator;
    default: return error;
  }
}

}  // namespace faultline::journal
