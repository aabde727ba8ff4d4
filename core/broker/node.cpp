#include "core/broker/node.hpp"

namespace faultline::broker {
namespace {

/// A coordinator goes where its partition's leader goes.
void follow_role(auto& coordinator, const replication::Replica& replica) {
  const std::int32_t partition = replica.name().partition;
  if (replica.leads()) return coordinator.on_elected(partition, replica.leader_epoch());
  coordinator.on_resigned(partition);
}

}  // namespace

Node::Node(Runtime& its_runtime, const BrokerSettings& its_settings, log::LogStore& store,
           Membership& its_membership)
    : runtime(its_runtime),
      settings(its_settings),
      membership(its_membership),
      replicas(runtime, settings, store,
               [this](const replication::Replica& replica) {
                 if (replica.name().topic == offsets_topic) follow_role(groups, replica);
                 if (replica.name().topic == transactions_topic) follow_role(transactions, replica);
               }),
      offsets_journal(runtime, replicas, offsets_topic),
      groups(runtime, settings.broker_id, settings.groups, offsets_journal),
      transactions_journal(runtime, replicas, transactions_topic),
      transactions(runtime, settings, transactions_journal, replicas.cluster()),
      gate(runtime, settings, replicas),
      auto_creator(runtime, settings, replicas.controller()),
      scrubber(runtime.clock(), store, settings.log_scrub_interval) {}

}  // namespace faultline::broker
