#include "scenarios/checks/catalog.hpp"

#include <algorithm>

#include "core/group/coordinator.hpp"

namespace faultline::scenario {
namespace {

TopicSpec offsets_topic_spec(const BrokerSettings& broker) {
  TopicSpec topic{.name = std::string(offsets_topic),
                  .partitions = broker.groups.offsets_topic_num_partitions,
                  .replication_factor = broker.groups.offsets_topic_replication_factor,
                  .settings = broker.topic_defaults};
  topic.settings.cleanup_policy = CleanupPolicy::compact;
  return topic;
}

}  // namespace

std::int32_t min_isr_of(const TopicSpec& topic) {
  return std::min<std::int32_t>(topic.settings.min_insync_replicas, topic.replication_factor);
}

Catalog::Catalog(const Scenario& scenario) {
  for (const TopicSpec& topic : scenario.topics) add_topic(topic);
  add_topic(offsets_topic_spec(scenario.cluster.broker));
  for (const GroupSpec& group : scenario.groups) add_group(group);
}

void Catalog::add_topic(TopicSpec topic) {
  topics_by_name_.emplace(topic.name, topics_.size());
  first_partitions_.push_back(partitions_.size());
  for (std::int32_t number = 0; number < topic.partitions; ++number) {
    partitions_.push_back({.name = {topic.name, number}, .topic = topics_.size()});
  }
  topics_.push_back(std::move(topic));
}

void Catalog::add_group(const GroupSpec& group) {
  const GroupIndex index = homes_.size();
  groups_by_name_.emplace(group.name, index);
  homes_.push_back(first_partitions_.back() +
                   group::partition_for(group.name, topics_.back().partitions));
  for (const std::string& name : group.topics) {
    const TopicIndex topic = topics_by_name_.at(name);
    for (std::int32_t number = 0; number < topics_[topic].partitions; ++number) {
      const PartitionIndex partition = first_partitions_[topic] + number;
      partitions_[partition].readers.push_back(subscriptions_.size());
      subscriptions_.push_back({index, partition});
    }
  }
}

std::optional<TopicIndex> Catalog::find_topic(std::string_view topic) const {
  const auto found = topics_by_name_.find(topic);
  if (found == topics_by_name_.end()) return std::nullopt;
  return found->second;
}

std::optional<PartitionIndex> Catalog::find(TopicIndex topic, std::int32_t partition) const {
  if (partition < 0 || partition >= topics_[topic].partitions) return std::nullopt;
  return first_partitions_[topic] + partition;
}

std::optional<PartitionIndex> Catalog::find(const TopicPartition& partition) const {
  const auto topic = find_topic(partition.topic);
  return topic ? find(*topic, partition.partition) : std::nullopt;
}

std::optional<SubscriptionIndex> Catalog::find_subscription(GroupIndex group,
                                                            const TopicPartition& partition) const {
  const auto index = find(partition);
  if (!index) return std::nullopt;
  for (const SubscriptionIndex reader : readers(*index)) {
    if (subscriptions_[reader].group == group) return reader;
  }
  return std::nullopt;
}

std::optional<SubscriptionIndex> Catalog::find_subscription(std::string_view group,
                                                            const TopicPartition& partition) const {
  const auto found = groups_by_name_.find(group);
  if (found == groups_by_name_.end()) return std::nullopt;
  return find_subscription(found->second, partition);
}

}  // namespace faultline::scenario
