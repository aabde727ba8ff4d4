#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/settings/topic_settings.hpp"
#include "core/wire/cluster.hpp"

namespace faultline::controller {

/// Counts the changes to a View, so that each broker is sent only what it lacks.
using Revision = std::int64_t;

/// What a broker's ephemeral znode says.
struct Registration {
  wire::BrokerInfo broker;
  /// The earliest of its registrations since which it has lost nothing that it appended: it has
  /// only ever stopped cleanly since. None after an unclean stop.
  BrokerEpoch intact_since;
};

struct Topic {
  struct Partition {
    wire::PartitionState state;
    Revision changed_at = 0;
  };

  Uuid id{};
  Properties config;
  /// `config` over the controller's own defaults.
  TopicSettings settings;
  /// Their states enter ZooKeeper from the first on, and leave it from the last.
  std::vector<Partition> partitions;
  /// How many it had before partitions were last added.
  std::size_t grown_from = 0;
  bool deleting = false;
  Revision changed_at = 0;

  bool whole() const { return partitions.back().state.partition_epoch.valid(); }
  /// Brokers hear of a new topic, and of added partitions, only once all have their states.
  std::span<const Partition> announced() const {
    return std::span(partitions).first(deleting ? 0 : whole() ? partitions.size() : grown_from);
  }
};

/// The controller's copy of ZooKeeper. It writes all of this itself, but for `registrations`.
struct View {
  std::map<BrokerId, Registration> registrations;
  /// Each broker's latest registration that every partition's state takes into account. It is kept
  /// in ZooKeeper so that a restart during a controller failover is still seen.
  std::map<BrokerId, BrokerEpoch> handled;
  std::map<std::string, Topic> topics;
  /// Settings from run time. Those of no broker in particular are the defaults for all.
  std::map<BrokerId, Properties> broker_configs;
  /// Their parent znode comes with the first of them.
  bool has_broker_configs = false;

  Revision revision = 1;
  /// When a topic last went, which an update of changes cannot express.
  Revision topic_removed_at = 1;
};

}  // namespace faultline::controller
