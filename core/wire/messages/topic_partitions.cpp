#include "core/wire/messages/topic_partitions.hpp"

#include <set>

namespace faultline::wire {

std::vector<TopicPartition> flatten(const std::vector<TopicPartitions>& topics) {
  std::set<TopicPartition> sorted;
  for (const auto& [topic, partitions] : topics) {
    for (const std::int32_t partition : partitions) sorted.insert({topic, partition});
  }
  return {sorted.begin(), sorted.end()};
}

std::vector<TopicPartitions> by_topic(const std::vector<TopicPartition>& partitions) {
  std::vector<TopicPartitions> topics;
  for (const auto& [topic, partition] : partitions) {
    if (topics.empty() || topics.back().topic != topic) topics.push_back({.topic = topic});
    topics.back().partitions.push_back(partition);
  }
  return topics;
}

}  // namespace faultline::wire
