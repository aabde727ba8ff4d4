#pragma once

#include <vector>

#include "core/runtime/ids.hpp"

namespace faultline::log {
class LogStore;
}

namespace faultline::replication {
class ClusterImage;
}

namespace faultline {
struct BrokerSettings;
}

namespace faultline::broker {

struct Node;

/// One of a broker's replicas. The ISR is as the controller last described it.
struct ReplicaStatus {
  TopicPartition partition;
  bool leads = false;
  std::size_t replicas = 0;
  std::size_t in_sync = 0;
  std::size_t min_in_sync = 0;
  Offset start;
  Offset end;
  Offset high_watermark;
  std::uint64_t bytes = 0;
  Offset last_stable;
  bool reassigning = false;
};

/// How a broker is doing, for its operators.
struct Status {
  bool ready = false;
  bool is_controller = false;
  std::size_t connections = 0;
  /// These two are of the whole cluster.
  std::size_t live_brokers = 0;
  std::size_t offline_partitions = 0;
  /// In order.
  std::vector<ReplicaStatus> replicas;
};

/// The parts of a Status that come from the cluster and the logs.
Status survey(Node& node, log::LogStore& store);

/// Whether one of the broker's partitions is offline although every broker that its election needs
/// is there. The controller then gives it a leader within a few messages.
bool awaits_election(const replication::ClusterImage& cluster, const BrokerSettings& settings);

}  // namespace faultline::broker
