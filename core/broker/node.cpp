#include "core/broker/node.hpp"

namespace faultline::broker {

Node::Node(Runtime& its_runtime, const BrokerSettings& its_settings, log::LogStore& store,
           Membership& its_membership)
    : runtime(its_runtime),
      settings(its_settings),
      membership(its_membership),
      replicas(runtime, settings, store,
               [this](const replication::Replica& replica) {
                 const auto& [topic, partition] = replica.name();
                 if (topic != offsets_topic) return;
                 if (replica.leads()) return groups.on_elected(partition, replica.leader_epoch());
                 groups.on_resigned(partition);
               }),
      journal(runtime, replicas, settings.groups.offsets_commit_timeout),
      groups(runtime, settings.broker_id, settings.groups, journal),
      auto_creator(runtime, settings, replicas.controller()),
      scrubber(runtime.clock(), store, settings.log_scrub_interval) {}

}  // namespace faultline::broker
