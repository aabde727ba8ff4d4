#pragma once

#include <map>

#include "core/runtime/events.hpp"
#include "scenarios/checks/judge.hpp"
#include "scenarios/cluster/cluster.hpp"
#include "scenarios/cluster/snapshot.hpp"
#include "scenarios/cluster/witness.hpp"

namespace faultline::scenario {

/// Passes the core's events on, and keeps from them what a snapshot shows.
class Survey final : public Observer {
 public:
  Survey(const Scenario& scenario, Observer& next) : scenario_(scenario), next_(next) {}

  void observe(const Event& event) override;

  Snapshot snapshot(const Cluster& cluster, const Judge& judge, const Witness& witness) const;

 private:
  struct Broker {
    BrokerEpoch registration;
    /// A role here is the replica's own view, and there is no ISR.
    std::map<TopicPartition, ReplicaState> replicas;
  };

  void observe_replicas(const Event& event);
  void observe_roles(const Event& event);
  void observe_groups(const Event& event);
  ReplicaState& replica(BrokerId broker, const TopicPartition& partition);
  BrokerState broker_state(BrokerId id, NodeState node, const Witness& witness) const;

  const Scenario& scenario_;
  Observer& next_;
  std::map<BrokerId, Broker> brokers_;
  ControllerEpoch controller_epoch_;
  std::map<std::int32_t, std::int64_t> zxids_;
  std::map<std::string, GroupState> groups_;
};

}  // namespace faultline::scenario
