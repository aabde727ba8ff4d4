#pragma once

#include <map>
#include <memory>

#include "core/client/producer/partition_queue.hpp"
#include "core/client/producer/partitioner.hpp"

namespace faultline::client {

/// Sorts records into batches, by partition, within buffer.memory. It does no I/O.
class Accumulator {
 public:
  struct Appended {
    Admission admission;
    /// Set if the record started a batch or filled one, so that a batch may be due earlier.
    PartitionQueue* stirred = nullptr;
  };

  /// `settings` has to outlive it.
  explicit Accumulator(const ProducerSettings& settings, Defect defect = Defect::none)
      : settings_(settings), defect_(defect) {}

  /// `record` has a timestamp, and `view` is that of its topic, which has to outlive this object.
  /// The error is that of a record that can never be sent.
  Result<Appended, wire::ErrorCode> append(const ProducerRecord& record, const TopicView& view,
                                           Instant now, Random& random);

  /// Fails the batches that were made by `cutoff`.
  void give_up(Instant cutoff, wire::ErrorCode error);
  /// Hands over the batches that have their outcome, and frees their memory.
  std::vector<FinishedBatch> take_finished();

  /// Whether every record has been handed over with its outcome.
  bool empty() const { return records_ == 0; }
  /// When the oldest batch was made, if there is one. Looks at every partition in use.
  std::optional<Instant> oldest() const;

 private:
  struct Topic {
    StickyPartitioner sticky;
    CompressionEstimate compression;
    /// By partition. Null until the first record.
    std::vector<PartitionQueue*> queues;

    PartitionQueue* find(std::int32_t partition) const {
      return std::cmp_less(partition, queues.size()) ? queues[partition] : nullptr;
    }
  };

  Topic& topic_named(std::string_view name);
  PartitionQueue& queue_of(Topic& topic, std::string_view name, const TopicView& view,
                           std::int32_t partition);
  static std::int32_t sticky_partition(Topic& topic, const TopicView& view,
                                       const wire::NewRecord& record, Random& random);

  const ProducerSettings& settings_;
  Defect defect_;
  std::map<std::string, Topic, std::less<>> topics_;
  std::deque<PartitionQueue> queues_;
  std::vector<FinishedBatch> finished_;
  std::size_t reserved_ = 0;
  std::size_t records_ = 0;
};

}  // namespace faultline::client
