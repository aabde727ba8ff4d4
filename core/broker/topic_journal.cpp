#include "core/broker/topic_journal.hpp"

namespace faultline::broker {
namespace {

constexpr std::size_t journal_chunk_bytes = 1 << 20;

Result<Offset, wire::ErrorCode> end_of(const Result<log::Appended, wire::ErrorCode>& appended) {
  if (!appended) return appended.error();
  return appended->end;
}

}  // namespace

std::int32_t TopicJournal::partition_count() const {
  const auto* topic = replicas_.cluster().topic(topic_);
  return topic == nullptr ? 0 : static_cast<std::int32_t>(topic->partitions.size());
}

std::optional<TopicPartition> TopicJournal::partition_for(std::string_view id) const {
  const std::int32_t count = partition_count();
  if (count == 0) return std::nullopt;
  return TopicPartition{topic_, journal::partition_for(id, count)};
}

bool TopicJournal::exists(const TopicPartition& partition) const {
  return replicas_.cluster().partition(partition.topic, partition.partition) != nullptr;
}

Result<replication::Replica*, wire::ErrorCode> TopicJournal::leader_of(std::int32_t partition) {
  return replicas_.leader_of({topic_, partition});
}

Result<Offset, wire::ErrorCode> TopicJournal::append(std::int32_t partition, Bytes batch) {
  const auto leader = leader_of(partition);
  if (!leader) return leader.error();
  return end_of(
      (*leader)->append(std::move(batch), replication::Acks::all, log::Origin::coordinator));
}

Result<Offset, wire::ErrorCode> TopicJournal::append_marker(std::int32_t partition,
                                                            const wire::Marker& marker) {
  const auto leader = leader_of(partition);
  if (!leader) return leader.error();
  return end_of((*leader)->append_marker(marker));
}

Handle TopicJournal::await(std::int32_t partition, Offset end, Callback<wire::ErrorCode> done) {
  return (*leader_of(partition))->await(end, replication::Acks::all, std::move(done));
}

Handle TopicJournal::read(std::int32_t partition, Offset from,
                          Callback<Result<Chunk, wire::ErrorCode>> done) {
  const auto leader = leader_of(partition);
  if (!leader) {
    return runtime_.clock().soon(
        [error = leader.error(), done = std::move(done)]() mutable { done(error); });
  }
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
