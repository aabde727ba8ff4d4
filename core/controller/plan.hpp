#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/controller/leadership_rules.hpp"
#include "core/controller/view.hpp"

namespace faultline::controller {

/// What is to replace a topic's `config` and `settings`.
struct NewConfig {
  Properties config;
  TopicSettings settings;
};

/// What brokers and clients have told the controller or asked of it. None of it is in ZooKeeper:
/// they say it again to the next controller.
struct Requests {
  struct StruckReplica {
    BrokerEpoch broker_epoch;
    LeaderEpoch leader_epoch;
    wire::LogEnd end;
  };

  /// Where a plan may find something to do.
  struct Focus {
    bool everything = true;
    std::set<std::string> topics;
    std::set<TopicPartition> partitions;
  };

  std::map<std::string, Topic> topics_to_create;
  /// The replicas of each partition to add.
  std::map<std::string, std::vector<BrokerIds>> partitions_to_add;
  std::set<std::string> topics_to_delete;
  std::map<std::string, NewConfig> configs;
  std::map<TopicPartition, wire::IsrProposal> proposals;
  std::map<TopicPartition, std::map<BrokerId, StruckReplica>> struck_replicas;
  std::map<BrokerId, BrokerEpoch> stopping;
  bool rebalance_leaders = false;
  std::map<BrokerId, Properties> broker_configs;
  /// The target of each.
  std::map<TopicPartition, BrokerIds> reassignments;
  std::set<TopicPartition> preferred_elections;
  std::set<TopicPartition> unclean_elections;
  Focus focus;

  /// Forgets what is decided once a plan comes out empty.
  void settle();
};

/// The next step from a View towards what it should be, small enough for one ZooKeeper multi.
struct Plan {
  struct PartitionChange {
    std::string topic;
    /// With its new partition epoch, which is 0 for a new partition.
    Decision decision;
  };
  struct TopicShrinkage {
    std::string topic;
    /// At zero the topic itself goes.
    std::size_t partitions_left;
  };

  std::map<std::string, Topic> new_topics;
  std::map<std::string, std::vector<BrokerIds>> new_partitions;
  /// The topics whose znode changes, since `partitions` moves replicas or the topic grows.
  std::set<std::string> reassigned_topics;
  std::vector<std::string> doomed_topics;
  std::vector<TopicShrinkage> shrinking_topics;
  std::vector<PartitionChange> partitions;
  std::map<std::string, NewConfig> configs;
  std::map<BrokerId, Properties> broker_configs;
  std::map<BrokerId, BrokerEpoch> handled;

  bool empty() const {
    return new_topics.empty() && doomed_topics.empty() && shrinking_topics.empty() &&
           partitions.empty() && new_partitions.empty() && configs.empty() &&
           broker_configs.empty() && handled.empty();
  }
};

/// A new registration is a death and then a birth (KIP-380): the broker stands as away, or as
/// unclean, until a plan has marked it handled.
Roster make_roster(const View& view, const Requests& requests);

/// The brokers whose registrations are handled, by id.
std::vector<wire::BrokerInfo> known_brokers(const View& view, const Requests& requests);

Plan make_plan(const View& view, const Requests& requests, BehavesLike behaves_like,
               Defect defect = Defect::none);

/// Once ZooKeeper has taken the plan.
void apply(const Plan& plan, View& view, Requests& requests);

}  // namespace faultline::controller
