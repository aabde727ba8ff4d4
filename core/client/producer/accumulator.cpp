#include "core/client/producer/accumulator.hpp"

#include <algorithm>

namespace faultline::client {

Result<Accumulator::Appended, wire::ErrorCode> Accumulator::append(const ProducerRecord& record,
                                                                   const TopicView& view,
                                                                   Instant now, Random& random) {
  if (view.error != wire::ErrorCode::none && !wire::retriable(view.error)) return view.error;
  if (!view.has(record.partition.value_or(0))) return Appended{Admission::no_metadata};

  const wire::NewRecord content{*record.timestamp, record.key, record.value, record.headers};
  const auto size_alone = static_cast<std::int64_t>(wire::BatchBuilder().size_with(content));
  if (size_alone > std::min<std::int64_t>(settings_.max_request_size, settings_.buffer_memory)) {
    return wire::ErrorCode::message_too_large;
  }

  Topic& topic = topic_named(record.topic);
  std::optional<std::int32_t> fixed = record.partition;
  if (!fixed && record.key && !settings_.partitioner_ignore_keys) {
    fixed = partition_for_key(*record.key, view.leaders.size());
  }
  PartitionQueue& queue = queue_of(topic, record.topic, view,
                                   fixed ? *fixed : sticky_partition(topic, view, content, random));

  ProducerBatch* batch = queue.batch_for(content);
  const bool starts_batch = batch == nullptr;
  if (starts_batch) {
    // A batch holds a whole batch.size of the buffer, however little is in it.
    const auto needed = static_cast<std::size_t>(
        std::clamp<std::int64_t>(settings_.batch_size, size_alone, settings_.buffer_memory));
    if (std::cmp_greater(reserved_ + needed, settings_.buffer_memory)) {
      return Appended{Admission::buffer_full};
    }
    reserved_ += needed;
    batch = &queue.add({BatchContent(topic.compression), now, needed});
  }

  const std::size_t size_before = starts_batch ? 0 : batch->content.size();
  batch->content.add(content, record.token);
  ++records_;
  const std::size_t size = batch->content.size();
  if (!fixed) topic.sticky.produced(size - size_before);
  const bool stirs = starts_batch || std::cmp_greater_equal(size, settings_.batch_size);
  return Appended{Admission::accepted, stirs ? &queue : nullptr};
}

void Accumulator::give_up(Instant cutoff, wire::ErrorCode error) {
  for (PartitionQueue& queue : queues_) queue.give_up(cutoff, error);
}

std::vector<FinishedBatch> Accumulator::take_finished() {
  for (const FinishedBatch& batch : finished_) {
    reserved_ -= batch.reserved;
    records_ -= batch.records.size();
  }
  return std::exchange(finished_, {});
}

std::optional<Instant> Accumulator::oldest() const {
  std::optional<Instant> oldest;
  for (const PartitionQueue& queue : queues_) {
    if (const auto made = queue.oldest()) oldest = std::min(*made, oldest.value_or(*made));
  }
  return oldest;
}

Accumulator::Topic& Accumulator::topic_named(std::string_view name) {
  if (const auto found = topics_.find(name); found != topics_.end()) return found->second;
  Topic topic{StickyPartitioner(settings_.batch_size),
              CompressionEstimate(settings_.compression_type)};
  return topics_.emplace(name, std::move(topic)).first->second;
}

PartitionQueue& Accumulator::queue_of(Topic& topic, std::string_view name, const TopicView& view,
                                      std::int32_t partition) {
  if (PartitionQueue* queue = topic.find(partition)) return *queue;
  topic.queues.resize(std::max(topic.queues.size(), view.leaders.size()));
  topic.queues[partition] = &queues_.emplace_back(TopicPartition{std::string(name), partition},
                                                  view, settings_, finished_, defect_);
  return *topic.queues[partition];
}

std::int32_t Accumulator::sticky_partition(Topic& topic, const TopicView& view,
                                           const wire::NewRecord& record, Random& random) {
  const std::int32_t current = topic.sticky.partition();
  if (view.has(current)) {
    PartitionQueue* queue = topic.find(current);
    const bool between_batches = queue == nullptr || queue->batch_for(record) == nullptr;
    if (!topic.sticky.wants_to_move(between_batches)) return current;
  }
  const auto backlog = [&](std::int32_t partition) -> std::size_t {
    const PartitionQueue* queue = topic.find(partition);
    return queue == nullptr ? 0 : queue->backlog();
  };
  topic.sticky.move(view, backlog, random);
  return topic.sticky.partition();
}

}  // namespace faultline::client
