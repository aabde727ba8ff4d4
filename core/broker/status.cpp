#include "core/broker/status.hpp"

#include <algorithm>

#include "core/broker/node.hpp"
#include "core/controller/leadership_rules.hpp"

namespace faultline::broker {

Status survey(Node& node, log::LogStore& store) {
  Status status{.is_controller = node.membership.controller() != nullptr,
                .live_brokers = node.cluster().brokers().size()};
  for (const auto& [name, topic] : node.cluster().topics()) {
    for (const wire::PartitionState& state : topic.partitions) {
      if (!state.leader.valid()) ++status.offline_partitions;
      const log::Log* log = store.find({name, state.index});
      if (log == nullptr) continue;
      status.replicas.push_back(
          {.partition = log->partition(),
           .leads = state.leader == node.settings.broker_id,
           .replicas = state.replication_factor(),
           .in_sync = state.isr.size(),
           .min_in_sync = std::min<std::size_t>(topic.min_isr, state.replication_factor()),
           .start = log->start_offset(),
           .end = log->end_offset(),
           .high_watermark = log->remembered_high_watermark(),
           .bytes = log->size_in_bytes(),
           .last_stable = log->last_stable_offset(log->remembered_high_watermark()),
           .reassigning = state.reassignment.has_value()});
    }
  }
  return status;
}

bool awaits_election(const replication::ClusterImage& cluster, const BrokerSettings& settings) {
  using controller::Standing;
  controller::Roster roster;
  // What the brokers will report of their logs decides only who wins.
  controller::LogEnds reports;
  for (const wire::BrokerInfo& broker : cluster.brokers()) {
    roster.add(broker.id, broker.epoch, broker.stopping ? Standing::stopping : Standing::live);
    reports[broker.id] = {};
  }
  for (const auto& [name, topic] : cluster.topics()) {
    for (const wire::PartitionState& state : topic.partitions) {
      if (state.leader.valid() || !wire::contains(state.replicas, settings.broker_id)) continue;
      const auto next =
          controller::reconsider(state, {.behaves_like = settings.behaves_like}, roster, reports);
      if (next && next->state.leader.valid()) return true;
    }
  }
  return false;
}

}  // namespace faultline::broker
