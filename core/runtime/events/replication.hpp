#pragma once

#include <variant>
#include <vector>

#include "core/runtime/ids.hpp"

/// What brokers and the controller decide.
namespace faultline::event {

/// A broker has recovered its logs and registered in ZooKeeper.
struct BrokerRegistered {
  BrokerId broker;
  BrokerEpoch epoch;
  /// Whether it can vouch for all that it had appended under its previous registration.
  bool intact;
};

/// The controller saw a broker's registration go.
struct BrokerLost {
  BrokerId broker;
};

struct ControllerElected {
  BrokerId broker;
  ControllerEpoch epoch;
};

/// A partition's state as ZooKeeper holds it. A new controller reports every partition again, and
/// a deposed one can report late: `partition_epoch` orders the reports. During a reassignment
/// `replicas` has both the old and the new ones.
struct PartitionChanged {
  const TopicPartition& partition;
  PartitionEpoch partition_epoch;
  BrokerId leader;
  LeaderEpoch leader_epoch;
  const std::vector<BrokerId>& replicas;
  const std::vector<BrokerId>& isr;
  const std::vector<BrokerId>& eligible;
};

/// The controller is about to use unclean.leader.election.enable.
struct UncleanElection {
  const TopicPartition& partition;
  BrokerId leader;
  LeaderEpoch epoch;
};

struct LeadershipTaken {
  BrokerId broker;
  const TopicPartition& partition;
  LeaderEpoch epoch;
  /// The first offset of the new epoch.
  Offset start;
};

/// A leader is about to ask the controller for another ISR.
struct IsrProposed {
  const TopicPartition& partition;
  /// None if the ISR is to shrink.
  BrokerId joiner;
};

/// Also reported when a replica is opened, and when truncation pulls the watermark down.
struct HighWatermarkMoved {
  BrokerId broker;
  const TopicPartition& partition;
  Offset high_watermark;
  LeaderEpoch epoch;
  bool as_leader;
};

/// A leader answered a client's request for the latest offset, at read_uncommitted.
struct LatestOffsetServed {
  BrokerId broker;
  const TopicPartition& partition;
  LeaderEpoch epoch;
  Offset offset;
};

using ReplicationEvents =
    std::variant<BrokerRegistered, BrokerLost, ControllerElected, PartitionChanged, UncleanElection,
                 LeadershipTaken, IsrProposed, HighWatermarkMoved, LatestOffsetServed>;

}  // namespace faultline::event
