#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>
#include <map>
#include <set>

#include "core/log/log_store.hpp"
#include "core/replication/controller_link.hpp"
#include "core/replication/fetcher.hpp"
#include "core/replication/replica.hpp"

namespace faultline::replication {

/// All of a broker's replicas. It gives each the role that the controller names, runs a fetcher for
/// each leader that they follow, and takes their ISR proposals to the controller.
class Replicas {
 public:
  /// Hears of each replica that has begun a new leader epoch, or is about to go.
  using RoleHandler = std::function<void(Replica&)>;

  Replicas(Runtime& runtime, const BrokerSettings& settings, log::LogStore& store,
           RoleHandler on_role_change);

  const ClusterImage& cluster() const { return cluster_; }
  const ReplicaContext& context() const { return context_; }
  ControllerLink& controller() { return controller_; }

  /// Updates are taken only for this registration.
  void set_broker_epoch(BrokerEpoch epoch) { broker_epoch_ = epoch; }
  /// `reply` may run inside the call.
  void handle(wire::UpdateClusterRequest update, Callback<wire::UpdateClusterResponse> reply);

  /// Runs `done` once the cluster's image is at `version`, or past it.
  Handle when_told(wire::ClusterVersion version, Callback<> done);

  const std::map<TopicPartition, Replica>& all() const { return replicas_; }
  /// The replica, whatever its role.
  Result<Replica*, wire::ErrorCode> find(const TopicPartition& partition);
  /// The replica, if it leads here. See Replica::check_leader.
  Result<Replica*, wire::ErrorCode> leader_of(const TopicPartition& partition,
                                              LeaderEpoch epoch = {});

 private:
  void apply(const wire::UpdateClusterRequest& update);
  void release_listeners();
  void apply_topic(const wire::UpdateClusterRequest::Topic& topic);
  void assume_role(Replica& replica, const wire::PartitionState& state, std::int32_t min_isr);
  void drop_replicas_outside(const log::LogStore::TopicIds& topics);
  bool needs_log_being_removed(const wire::UpdateClusterRequest& update) const;
  void remove_log(const TopicPartition& partition);
  void drop_replica(const TopicPartition& partition);
  void set_throttle_rates();
  void follow_leader(Replica& replica);
  void stop_following(const TopicPartition& partition, BrokerId leader);
  wire::UpdateClusterResponse report_struck_replicas(const wire::UpdateClusterRequest& update);

  void propose(Replica& replica);
  void send_proposals();
  void enforce_retention();

  log::LogStore& store_;
  RoleHandler on_role_change_;
  ClusterImage cluster_;
  Throttle leader_throttle_;
  Throttle follower_throttle_;
  ReplicaContext context_;
  ControllerLink controller_;
  BrokerEpoch broker_epoch_;
  /// The registration under which the fetchers run.
  BrokerEpoch fetching_as_;

  /// An update waits while the store takes in topics that came or went.
  Handle changing_topics_;
  /// Of logs that were reassigned away. Only an update that depends on them waits for these.
  std::map<TopicPartition, Handle> removals_;
  std::vector<std::pair<wire::ClusterVersion, Callback<>>> listeners_;
  std::map<TopicPartition, Replica> replicas_;
  /// The same, for the look-up that each partition of each request needs. Never walked.
  boost::unordered_flat_map<TopicPartition, Replica*> index_;
  std::map<BrokerId, Fetcher> fetchers_;

  /// Those whose proposal, if it is still open, the controller may not have.
  std::set<TopicPartition> proposing_;
  Handle proposal_;
  Retry proposal_retry_;
  Timer retention_check_;
};

}  // namespace faultline::replication
