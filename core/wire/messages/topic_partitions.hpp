#pragma once

#include <string>
#include <vector>

#include "core/runtime/ids.hpp"

namespace faultline::wire {

struct TopicPartitions {
  std::string topic;
  std::vector<std::int32_t> partitions;

  static void fields(auto& self, auto& io) { io(self.topic, self.partitions); }
  bool operator==(const TopicPartitions&) const = default;
};

/// Sorted, and each partition once.
std::vector<TopicPartition> flatten(const std::vector<TopicPartitions>& topics);
/// The reverse, for sorted partitions.
std::vector<TopicPartitions> by_topic(const std::vector<TopicPartition>& partitions);

}  // namespace faultline::wire
