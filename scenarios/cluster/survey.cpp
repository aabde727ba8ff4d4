#include "scenarios/cluster/survey.hpp"

#include "core/wire/messages/consumer_protocol.hpp"

namespace faultline::scenario {
namespace {

MemberState member_state(const event::MemberAssignment& member) {
  MemberState state{.id = member.member_id};
  const auto assignment = wire::decode_assignment(member.assignment);
  if (!assignment) return state;
  for (const TopicPartition& partition : wire::flatten(assignment->assigned_partitions)) {
    state.partitions.push_back(fmt::format("{}", partition));
  }
  return state;
}

void note_role(ReplicaState& replica, bool as_leader, LeaderEpoch epoch) {
  replica.role = as_leader ? ReplicaRole::leader : ReplicaRole::follower;
  replica.epoch = epoch;
}

}  // namespace

void Survey::observe(const Event& event) {
  observe_replicas(event);
  observe_roles(event);
  observe_groups(event);
  next_.observe(event);
}

void Survey::observe_replicas(const Event& event) {
  event.match(
      [&](const event::LogOpened& log) {
        ReplicaState& opened = replica(log.broker, log.partition);
        opened = {log.partition.topic, log.partition.partition};
        opened.start = log.start;
        opened.end = log.end;
      },
      [&](const event::Appended& batch) {
        ReplicaState& grown = replica(batch.broker, batch.partition);
        grown.end = batch.end;
        note_role(grown, batch.as_leader, std::max(grown.epoch, batch.epoch));
      },
      [&](const event::Truncated& log) {
        ReplicaState& cut = replica(log.broker, log.partition);
        cut.end = log.new_end;
        cut.role = ReplicaRole::follower;
      },
      [&](const event::LogStartMoved& log) {
        ReplicaState& shortened = replica(log.broker, log.partition);
        shortened.start = log.start;
        shortened.end = std::max(shortened.end, log.start);
      },
      [&](const event::LogRemoved& log) { brokers_[log.broker].replicas.erase(log.partition); },
      [&](const event::LeadershipTaken& taken) {
        note_role(replica(taken.broker, taken.partition), true, taken.epoch);
      },
      [&](const event::HighWatermarkMoved& moved) {
        ReplicaState& state = replica(moved.broker, moved.partition);
        state.high_watermark = moved.high_watermark;
        note_role(state, moved.as_leader, moved.epoch);
      });
}

void Survey::observe_roles(const Event& event) {
  event.match(
      [&](const event::BrokerRegistered& own) { brokers_[own.broker].registration = own.epoch; },
      [&](const event::BrokerLost& lost) { brokers_[lost.broker].registration = {}; },
      [&](const event::ControllerElected& elected) {
        controller_epoch_ = std::max(controller_epoch_, elected.epoch);
      },
      [&](const event::ZooKeeperRestored& tree) { zxids_[tree.server] = tree.zxid; },
      [&](const event::ZooKeeperCommitted& commit) { zxids_[commit.server] = commit.zxid; });
}

void Survey::observe_groups(const Event& event) {
  event.match(
      [&](const event::RebalanceStarted& started) {
        GroupState& group = groups_[started.group];
        group.name = started.group;
        group.coordinator = started.coordinator;
        group.rebalancing = true;
      },
      [&](const event::GenerationSettled& settled) {
        GroupState& group = groups_[settled.group];
        group = {settled.group, settled.coordinator, settled.generation};
        for (const auto& member : settled.members) group.members.push_back(member_state(member));
      });
}

ReplicaState& Survey::replica(BrokerId broker, const TopicPartition& partition) {
  return brokers_[broker].replicas[partition];
}

Snapshot Survey::snapshot(const Cluster& cluster, const Judge& judge,
                          const Witness& witness) const {
  Snapshot snapshot{.at = judge.now()};
  const std::vector<NodeSpec> nodes = lay_out(scenario_);
  for (NodeIndex index = 0; index < nodes.size(); ++index) {
    const NodeSpec& spec = nodes[index];
    NodeState node{spec.name, cluster.running(index), judge.faults_in_force(spec.name)};
    if (spec.kind == TargetKind::broker) {
      snapshot.brokers.push_back(broker_state(BrokerId(spec.number), std::move(node), witness));
    } else if (spec.kind == TargetKind::zookeeper) {
      snapshot.zookeepers.push_back({std::move(node), witness.zookeeper_leader() == spec.number,
                                     zxids_.contains(spec.number) ? zxids_.at(spec.number) : 0});
    } else {
      snapshot.clients.push_back(std::move(node));
    }
  }
  for (const auto& [group, state] : groups_) snapshot.groups.push_back(state);
  return snapshot;
}

BrokerState Survey::broker_state(BrokerId id, NodeState node, const Witness& witness) const {
  BrokerState state{.node = std::move(node)};
  const auto known = brokers_.find(id);
  if (known == brokers_.end()) return state;
  state.registration = known->second.registration;
  if (witness.state().controller() == id && state.registration.valid()) {
    state.controller_epoch = controller_epoch_;
  }
  for (const auto& [partition, own_view] : known->second.replicas) {
    ReplicaState& shown = state.replicas.emplace_back(own_view);
    const auto index = witness.catalog().find(partition);
    if (!index) continue;
    const PartitionView& stored = witness.state().partition(*index);
    shown.isr = stored.isr;
    if (shown.role == ReplicaRole::leader && stored.leader != id) shown.role = ReplicaRole::deposed;
  }
  return state;
}

}  // namespace faultline::scenario
