#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/model/scenario.hpp"

namespace faultline::scenario {

using TopicIndex = std::size_t;
using PartitionIndex = std::size_t;
/// A position in the scenario's `groups`.
using GroupIndex = std::size_t;
using SubscriptionIndex = std::size_t;

/// One group's reading of one partition.
struct Subscription {
  GroupIndex group = 0;
  PartitionIndex partition = 0;
};

/// min.insync.replicas, capped at the replication factor.
std::int32_t min_isr_of(const TopicSpec& topic);

/// Numbers the topics, partitions and subscriptions of a scenario from 0, so that whatever is known
/// about them can lie in flat vectors. The scenario's topics keep their order, and
/// __consumer_offsets comes last.
class Catalog {
 public:
  explicit Catalog(const Scenario& scenario);

  const std::vector<TopicSpec>& topics() const { return topics_; }
  TopicIndex offsets_topic_index() const { return topics_.size() - 1; }
  std::optional<TopicIndex> find_topic(std::string_view topic) const;

  std::size_t partition_count() const { return partitions_.size(); }
  std::optional<PartitionIndex> find(TopicIndex topic, std::int32_t partition) const;
  std::optional<PartitionIndex> find(const TopicPartition& partition) const;
  const TopicPartition& name(PartitionIndex partition) const { return partitions_[partition].name; }
  TopicIndex topic_of(PartitionIndex partition) const { return partitions_[partition].topic; }
  const TopicSpec& spec_of(PartitionIndex partition) const { return topics_[topic_of(partition)]; }

  const std::vector<Subscription>& subscriptions() const { return subscriptions_; }
  const std::vector<SubscriptionIndex>& readers(PartitionIndex partition) const {
    return partitions_[partition].readers;
  }
  std::optional<SubscriptionIndex> find_subscription(GroupIndex group,
                                                     const TopicPartition& partition) const;
  std::optional<SubscriptionIndex> find_subscription(std::string_view group,
                                                     const TopicPartition& partition) const;
  /// The partition of __consumer_offsets that holds a group's commits.
  PartitionIndex home_of(GroupIndex group) const { return homes_[group]; }

 private:
  struct Partition {
    TopicPartition name;
    TopicIndex topic = 0;
    std::vector<SubscriptionIndex> readers;
  };

  void add_topic(TopicSpec topic);
  void add_group(const GroupSpec& group);

  std::vector<TopicSpec> topics_;
  std::vector<PartitionIndex> first_partitions_;
  std::map<std::string, TopicIndex, std::less<>> topics_by_name_;
  std::map<std::string, GroupIndex, std::less<>> groups_by_name_;
  std::vector<Partition> partitions_;
  std::vector<Subscription> subscriptions_;
  std::vector<PartitionIndex> homes_;
};

}  // namespace faultline::scenario
