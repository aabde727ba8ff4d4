#pragma once

#include <deque>
#include <vector>

#include "core/journal/journal.hpp"
#include "core/runtime/clock.hpp"
#include "core/runtime/scope.hpp"
#include "core/wire/record_batch.hpp"

namespace faultline {

/// A journal of one partition, which coordinators can take turns to lead. The cluster around it
/// has the topics "orders" and "refunds".
class MemoryJournal : public journal::Journal {
 public:
  /// What becomes of an append.
  struct Fate {
    wire::ErrorCode error = wire::ErrorCode::none;
    bool reaches_log = true;
    Duration delay = 1ms;
  };

  explicit MemoryJournal(Clock& clock) : clock_(clock) {}

  std::string_view topic() const override { return offsets_topic; }
  std::int32_t partition_count() const override { return 1; }
  bool exists(const TopicPartition& partition) const override {
    return partition.topic == "orders" || partition.topic == "refunds";
  }

  Result<Offset, wire::ErrorCode> append(std::int32_t /*partition*/, Bytes bytes) override {
    fate_ = fates.empty() ? Fate() : fates.front();
    if (!fates.empty()) fates.pop_front();
    if (!fate_.reaches_log) return fate_.error;
    const Offset base = batches.empty() ? Offset(0) : batches.back().end_offset();
    const wire::RecordBatch batch(std::move(bytes));
    batches.push_back(
        batch.placed(base, LeaderEpoch(0), batch.timestamp_type(), batch.max_timestamp()));
    return batches.back().end_offset();
  }
  Result<Offset, wire::ErrorCode> append_marker(std::int32_t partition,
                                                const wire::Marker& marker) override {
    return append(partition, wire::marker_batch(marker, clock_.wall_time()).bytes());
  }
  Handle await(std::int32_t /*partition*/, Offset /*end*/,
               Callback<wire::ErrorCode> done) override {
    return answer(std::move(done), fate_.error, fate_.delay);
  }

  /// One batch at a time.
  Handle read(std::int32_t /*partition*/, Offset from,
              Callback<Result<Chunk, wire::ErrorCode>> done) override {
    if (read_error) return answer(std::move(done), *read_error, 1ms);
    for (const wire::RecordBatch& batch : batches) {
      if (batch.end_offset() > from) return answer(std::move(done), Chunk(batch.bytes()), 1ms);
    }
    return answer(std::move(done), Chunk(), 1ms);
  }

  std::vector<wire::RecordBatch> batches;
  /// For the next appends. The others succeed.
  std::deque<Fate> fates;
  std::optional<wire::ErrorCode> read_error;

 private:
  template <class Outcome>
  Handle answer(Callback<Outcome> done, const std::type_identity_t<Outcome>& outcome,
                Duration delay) {
    Handle handle = done.handle();
    scope_.keep(
        clock_.after(delay, [done = std::move(done), outcome]() mutable { done(outcome); }));
    return handle;
  }

  Clock& clock_;
  /// Of the latest append.
  Fate fate_;
  Scope scope_;
};

}  // namespace faultline
