#pragma once

#include <functional>

#include "core/client/metadata.hpp"
#include "core/runtime/bytes.hpp"
#include "core/runtime/random.hpp"

namespace faultline::client {

/// MurmurHash2 with Kafka's seed.
std::int32_t murmur2(ByteView bytes);

/// Where the Java client puts a key, in a topic with at least one partition.
std::int32_t partition_for_key(ByteView key, std::size_t partitions);

/// Keeps records without a key on one partition for about batch.size bytes at a time (KIP-794).
class StickyPartitioner {
 public:
  /// The batches that wait for a partition.
  using Backlog = std::function<std::size_t(std::int32_t partition)>;

  explicit StickyPartitioner(std::size_t batch_size) : batch_size_(batch_size) {}

  /// -1 before the first move.
  std::int32_t partition() const { return partition_; }
  void produced(std::size_t bytes) { produced_ += bytes; }

  /// It waits for the end of a batch, so that none leaves half empty, but not for ever.
  bool wants_to_move(bool between_batches) const {
    return produced_ >= (between_batches ? 1 : 2) * batch_size_;
  }
  /// Draws among the partitions that have a leader, if any does. The longer the backlog, the
  /// smaller the chance, so that a slow broker gets less.
  void move(const TopicView& topic, const Backlog& backlog, Random& random);

 private:
  std::size_t batch_size_;
  std::int32_t partition_ = -1;
  std::size_t produced_ = 0;
};

}  // namespace faultline::client
