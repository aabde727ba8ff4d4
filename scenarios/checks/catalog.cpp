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

TopicSpec transactions_topic_spec(const BrokerSettings& broker) {
  TopicSpec topic{.name = std::string(transactions_topic),
                  .partitions = broker.transactions.state_log_num_partitions,
                  .replication_factor = broker.transactions.state_log_replication_factor,
                  .settings = broker.topic_defaults};
  topic.settings.cleanup_policy = CleanupPolicy::compact;
  topic.settings.min_insync_replicas = broker.transactions.state_log_min_isr;
  topic.settings.unclean_leader_election_enable = false;
  return topic;
}

}  // namespace

std::int32_t min_isr_of(const TopicSpec& topic) {
  return std::min<std::int32_t>(topic.settings.min_insync_replicas, topic.replication_factor);
}

Catalog::Catalog(const Scenario& scenario) {
  for (const TopicSpec& topic : scenario.topics) add_topic(topic);
  add_topic(offsets_topic_spec(scenario.cluster.broker));
  if (scenario.has_transactions() || scenario.has_guests()) {
    add_topic(transactions_topic_spec(scenario.cluster.broker));
  }
  for (const GroupSpec& group : scenario.groups) add_group(group);
}

bool Catalog::admit(const TopicSpec& topic) {
  const auto known = find_topic(topic.name);
  if (!known) {
    add_topic(topic);
    return true;
  }
  TopicSpec& own = topics_[*known];
  if (topic.all_partitions() <= own.all_partitions()) return false;
  own.added_partitions = topic.all_partitions() - own.partitions;
  add_partitions(*known);
  return true;
}

void Catalog::add_topic(TopicSpec topic) {
  topics_by_name_.emplace(topic.name, topics_.size());
  topics_.push_back(std::move(topic));
  members_.emplace_back();
  add_partitions(topics_.size() - 1);
}

void Catalog::add_partitions(TopicIndex topic) {
  auto& [partitions, readers] = members_[topic];
  while (std::ssize(partitions) < topics_[topic].all_partitions()) {
    const auto number = static_cast<std::int32_t>(partitions.size());
    partitions.push_back(partitions_.size());
    partitions_.push_back({.name = {topics_[topic].name, number}, .topic = topic});
    for (const GroupIndex group : readers) subscribe(group, partitions.back());
  }
}

void Catalog::add_group(const GroupSpec& group) {
  const GroupIndex index = homes_.size();
  groups_by_name_.emplace(group.name, index);
  homes_.push_back(home_in(offsets_topic, group.name));
  for (const std::string& name : group.topics) {
    Members& topic = members_[topics_by_name_.at(name)];
    topic.readers.push_back(index);
    for (const PartitionIndex partition : topic.partitions) subscribe(index, partition);
  }
}

void Catalog::subscribe(GroupIndex group, PartitionIndex partition) {
  partitions_[partition].readers.push_back(subscriptions_.size());
  subscriptions_.push_back({group, partition});
}

PartitionIndex Catalog::home_of(const ProducerSpec& writer, std::int32_t instance) const {
  return home_in(transactions_topic, writer.transactional_id(instance));
}

PartitionIndex Catalog::home_in(std::string_view internal_topic, const std::string& key) const {
  const TopicIndex topic = find_topic(internal_topic).value();
  return partitions_of(topic)[group::partition_for(key, topics_[topic].partitions)];
}

std::optional<TopicIndex> Catalog::find_topic(std::string_view topic) const {
  const auto found = topics_by_name_.find(topic);
  if (found == topics_by_name_.end()) return std::nullopt;
  return found->second;
}

std::optional<PartitionIndex> Catalog::find(TopicIndex topic, std::int32_t partition) const {
  if (partition < 0 || partition >= topics_[topic].all_partitions()) return std::nullopt;
  return partitions_of(topic)[partition];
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
