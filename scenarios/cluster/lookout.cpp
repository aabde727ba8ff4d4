#include "scenarios/cluster/lookout.hpp"

namespace faultline::scenario {

void Lookout::observe(NodeIndex reporter, const Event& event) {
  if (!watching()) return;
  using enum MomentKind;
  event.match(
      [&](const event::LeadershipTaken& taken) { see(leader_change, reporter, &taken.partition); },
      [&](const event::IsrProposed& proposal) {
        see(isr_proposal, proposal.joiner.valid() ? index_of(proposal.joiner) : reporter,
            &proposal.partition);
      },
      [&](const event::PartitionChanged& change) { see_isr_change(change); },
      [&](const event::Truncated& cut) { see(truncation, reporter, &cut.partition); },
      [&](const event::ControllerElected&) { see(controller_change, reporter); },
      [&](const event::BrokerRegistered&) { see(broker_registration, reporter); },
      [&](const event::RebalanceStarted&) { see(rebalance, reporter); },
      [&](const event::ZooKeeperLeaderElected&) { see(zookeeper_election, reporter); },
      [&](const event::ZooKeeperSynced&) { see(zookeeper_sync, reporter); });
}

void Lookout::see_isr_change(const event::PartitionChanged& change) {
  const auto index = catalog_.find(change.partition);
  if (!index) return;
  const PartitionView& before = state_.partition(*index);
  if (change.partition_epoch <= before.epoch) return;
  for (const BrokerId replica : change.replicas) {
    if (among(change.isr, replica) == among(before.isr, replica)) continue;
    return see(MomentKind::isr_change, index_of(replica), &change.partition);
  }
}

void Lookout::see(MomentKind kind, NodeIndex subject, const TopicPartition* partition) {
  std::erase_if(waiting_, [&](const Fault* fault) {
    const Moment& moment = *fault->on;
    const bool come = moment.kind == kind && (!moment.partition || *moment.partition == *partition);
    if (come) sightings_.push_back({fault, subject});
    return come;
  });
}

}  // namespace faultline::scenario
