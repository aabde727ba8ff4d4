#pragma once

#include <map>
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
  bool deleting = false;
  Revision changed_at = 0;

  /// Brokers hear of a topic only while it is whole.
  bool announced() const { return !deleting && partitions.back().state.partition_epoch.valid(); }
};

/// The controller's copy of ZooKeeper. It writes all of this itself, but for `registrations`.
struct View {
  std::map<BrokerId, Registration> registrations;
  /// Each broker's latest registration that every partition's state takes into account. It is kept
  /// in ZooKeeper so that a restart during a controller failover is still seen.
  std::map<BrokerId, BrokerEpoch> handled;
  std::map<std::string, Topic> topics;

  Revision revision = 1;
  /// When a topic last went, which an update of changes cannot express.
  Revision topic_removed_at = 1;
};

}  // namespace faultline::controller
