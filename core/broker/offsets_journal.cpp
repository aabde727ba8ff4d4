#include "core/broker/offsets_journal.hpp"

namespace faultline::broker {
namespace {

constexpr std::size_t journal_chunk_bytes = 1 << 20;

}  // namespace

std::int32_t OffsetsJournal::partition_count() const {
  const auto* topic = replicas_.cluster().topic(offsets_topic);
  return topic == nullptr ? 0 : static_cast<std::int32_t>(topic->partitions.size());
}

bool OffsetsJournal::exists(const TopicPartition& partition) const {
  return replicas_.cluster().partition(partition.topic, partition.partition) != nullptr;
}

Result<replication::Replica*, wire::ErrorCode> OffsetsJournal::leader_of(std::int32_t partition) {
  return replicas_.leader_of({std::string(offsets_topic), partition});
}

template <class T>
Handle OffsetsJournal::fail_soon(wire::ErrorCode error, Callback<Result<T, wire::ErrorCode>> done) {
  return runtime_.clock().soon([error, done = std::move(done)]() mutable { done(error); });
}

Handle OffsetsJournal::append(std::int32_t partition, Bytes batch,
                              Callback<Result<Offset, wire::ErrorCode>> done) {
  using replication::Acks;
  const auto leader = leader_of(partition);
  if (!leader) return fail_soon(leader.error(), std::move(done));
  const auto appended = (*leader)->append(std::move(batch), Acks::all);
  if (!appended) return fail_soon(appended.error(), std::move(done));

  // The commit and the time-out race for the one callback.
  const auto winner = std::make_shared<decltype(done)>(std::move(done));
  scope_.keep((*leader)->await(
      appended->end, Acks::all, [winner, first = appended->first](wire::ErrorCode error) {
        error == wire::ErrorCode::none ? (*winner)(first) : (*winner)(error);
      }));
  scope_.keep(runtime_.clock().after(commit_timeout_,
                                     [winner] { (*winner)(wire::ErrorCode::request_timed_out); }));
  return winner->handle();
}

Handle OffsetsJournal::read(std::int32_t partition, Offset from,
                            Callback<Result<Chunk, wire::ErrorCode>> done) {
  const auto leader = leader_of(partition);
  if (!leader) return fail_soon(leader.error(), std::move(done));
  return (*leader)->await_current_watermark(
      [&log = (*leader)->log(), from, done = std::move(done)](wire::ErrorCode error) mutable {
        if (error != wire::ErrorCode::none) return done(error);
        const auto bytes = log.read({.from = std::max(from, log.start_offset()),
                                     .limit = log.end_offset(),
                                     .max_bytes = journal_chunk_bytes});
        if (!bytes) return done(bytes.error());
        Chunk whole_batches;
        wire::BatchSplitter batches(*bytes);
        while (const auto batch = batches.next()) whole_batches.append(batch->bytes());
        if (batches.malformed()) return done(wire::ErrorCode::corrupt_message);
        done(std::move(whole_batches));
      });
}

}  // namespace faultline::broker
