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
/// about them can lie in flat vectors. The scenario's topics keep their order, with the
/// partitions that operations will add. The internal topics come next, and after them
/// whatever guests create.
class Catalog {
 public:
  explicit Catalog(const Scenario& scenario);

  /// Adds a topic, or the partitions that one of its name lacks. False if there were none to add.
  /// No number changes, but all that is kept by number has to grow.
  bool admit(const TopicSpec& topic);

  const std::vector<TopicSpec>& topics() const { return topics_; }
  std::optional<TopicIndex> find_topic(std::string_view topic) const;

  std::size_t partition_count() const { return partitions_.size(); }
  std::optional<PartitionIndex> find(TopicIndex topic, std::int32_t partition) const;
  std::optional<PartitionIndex> find(const TopicPartition& partition) const;
  const TopicPartition& name(PartitionIndex partition) const { return partitions_[partition].name; }
  TopicIndex topic_of(PartitionIndex partition) const { return partitions_[partition].topic; }
  const std::vector<PartitionIndex>& partitions_of(TopicIndex topic) const {
    return members_[topic].partitions;
  }
  bool is_internal(PartitionIndex partition) const {
    return is_internal_topic(name(partition).topic);
  }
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
  PartitionIndex home_of(const std::string& group) const { return home_in(offsets_topic, group); }
  /// The partition of __transaction_state that holds the id of one of a writer's instances.
  PartitionIndex home_of(const ProducerSpec& writer, std::int32_t instance) const;

 private:
  struct Partition {
    TopicPartition name;
    TopicIndex topic = 0;
    std::vector<SubscriptionIndex> readers;
  };

  struct Members {
    std::vector<PartitionIndex> partitions;
    std::vector<GroupIndex> readers;
  };

  PartitionIndex home_in(std::string_view internal_topic, const std::string& key) const;
  void add_topic(TopicSpec topic);
  void add_partitions(TopicIndex topic);
  void add_group(const GroupSpec& group);
  void subscribe(GroupIndex group, PartitionIndex partition);

  std::vector<TopicSpec> topics_;
  /// By topic.
  std::vector<Members> members_;
  std::map<std::string, TopicIndex, std::less<>> topics_by_name_;
  std::map<std::string, GroupIndex, std::less<>> groups_by_name_;
  std::vector<Partition> partitions_;
  std::vector<Subscription> subscriptions_;
  std::vector<PartitionIndex> homes_;
};

}  // namespace faultline::scenario
