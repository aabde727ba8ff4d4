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
      [&](const event::PartitionChanged& change) { see_change(change); },
      [&](const event::Truncated& cut) { see(truncation, reporter, &cut.partition); },
      [&](const event::Compacting& swap) { see(compaction, reporter, &swap.partition); },
      [&](const event::TransactionStored& stored) {
        const bool decided = stored.state == TransactionState::prepare_commit ||
                             stored.state == TransactionState::prepare_abort;
        if (decided) see(transaction_decision, reporter);
      },
      [&](const event::ControllerElected&) { see(controller_change, reporter); },
      [&](const event::BrokerRegistered&) { see(broker_registration, reporter); },
      [&](const event::RebalanceStarted&) { see(rebalance, reporter); },
      [&](const event::ZooKeeperLeaderElected&) { see(zookeeper_election, reporter); },
      [&](const event::ZooKeeperSynced&) { see(zookeeper_sync, reporter); });
}

void Lookout::see_change(const event::PartitionChanged& change) {
  const auto index = catalog_.find(change.partition);
  if (!index) return;
  const PartitionView& before = state_.partition(*index);
  if (change.partition_epoch <= before.epoch) return;
  if (before.epoch.valid()) {
    see_difference(MomentKind::reassignment, change.partition, before.replicas, change.replicas);
  }
  see_difference(MomentKind::isr_change, change.partition, before.isr, change.isr);
}

void Lookout::see_difference(MomentKind kind, const TopicPartition& partition,
                             const std::vector<BrokerId>& before,
                             const std::vector<BrokerId>& after) {
  for (const BrokerId broker : after) {
    if (!among(before, broker)) return see(kind, index_of(broker), &partition);
  }
  for (const BrokerId broker : before) {
    if (!among(after, broker)) return see(kind, index_of(broker), &partition);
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
