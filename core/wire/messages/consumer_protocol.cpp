#include "core/wire/messages/consumer_protocol.hpp"

#include <set>

#include "core/wire/versioned.hpp"

namespace faultline::wire {

namespace {
constexpr std::int16_t consumer_protocol_version = 3;
}  // namespace

Bytes encode_subscription(const ConsumerSubscription& subscription) {
  return encode_versioned(subscription, consumer_protocol_version);
}

Bytes encode_assignment(const ConsumerAssignment& assignment) {
  return encode_versioned(assignment, consumer_protocol_version);
}

std::optional<ConsumerSubscription> decode_subscription(const Bytes& bytes) {
  return decode_versioned<ConsumerSubscription>(bytes);
}

std::optional<ConsumerAssignment> decode_assignment(const Bytes& bytes) {
  if (bytes.empty()) return ConsumerAssignment{};
  return decode_versioned<ConsumerAssignment>(bytes);
}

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
