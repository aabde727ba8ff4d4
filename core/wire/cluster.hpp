#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/runtime/network.hpp"
#include "core/wire/api.hpp"

/// The cluster as the controller describes it to brokers.
namespace faultline::wire {

/// One of Faultline's own requests, which only the inter-broker listener serves.
constexpr Api internal_api(std::int16_t number) {
  return {.key = static_cast<ApiKey>(first_internal_api_key + number),
          .min_version = 0,
          .max_version = 0,
          .first_flexible = 0};
}

/// Orders the controllers' descriptions of the cluster.
struct ClusterVersion {
  ControllerEpoch controller_epoch;
  std::int64_t revision = 0;

  static void fields(auto& self, auto& io) { io(self.controller_epoch, self.revision); }
  auto operator<=>(const ClusterVersion&) const = default;
};

using BrokerIds = std::vector<BrokerId>;

inline bool contains(const BrokerIds& brokers, BrokerId broker) {
  return std::find(brokers.begin(), brokers.end(), broker) != brokers.end();
}

struct BrokerInfo {
  BrokerId id;
  BrokerEpoch epoch;
  /// Empty for none.
  std::string rack;
  Endpoint for_clients;
  Endpoint for_brokers;
  /// In a controlled shutdown, and so barred from joining an ISR.
  bool stopping = false;

  static void fields(auto& self, auto& io) {
    io(self.id, self.epoch, self.rack, self.for_clients.host, self.for_clients.port);
    io(self.for_brokers.host, self.for_brokers.port, self.stopping);
  }
  bool operator==(const BrokerInfo&) const = default;
};

/// Which of a partition's replicas were not there before its reassignment, and which will not be
/// there after. A replica that a cancelled or replaced reassignment brought in is both.
struct Reassignment {
  BrokerIds adding;
  BrokerIds removing;

  static void fields(auto& self, auto& io) { io(self.adding, self.removing); }
  bool operator==(const Reassignment&) const = default;
};

struct PartitionState {
  std::int32_t index = 0;
  /// The first is the preferred leader.
  BrokerIds replicas;
  BrokerId leader;
  LeaderEpoch leader_epoch;
  /// None until the state is in ZooKeeper.
  PartitionEpoch partition_epoch;
  BrokerIds isr;
  /// Left the ISR as it fell, or while it was, under its minimum. The high watermark has stood
  /// still since, so they hold every committed record (KIP-966).
  BrokerIds eligible;
  /// Would be eligible, but for an unclean restart that may have cost them their tail.
  BrokerIds struck;
  /// Who led before the partition went offline.
  BrokerId last_leader;
  std::optional<Reassignment> reassignment;

  /// Replicas that a reassignment adds count once it is complete.
  std::size_t replication_factor() const {
    return replicas.size() - (reassignment ? reassignment->adding.size() : 0);
  }

  static void fields(auto& self, auto& io) {
    io(self.index, self.replicas, self.leader, self.leader_epoch, self.partition_epoch);
    io(self.isr, self.eligible, self.struck, self.last_leader);
  }
  static void tagged_fields(auto& self, auto& io) { io(0, self.reassignment); }
  bool operator==(const PartitionState&) const = default;
};

/// How far a replica's log goes.
struct LogEnd {
  /// Of the last record. None for an empty log.
  LeaderEpoch epoch;
  Offset offset;

  static void fields(auto& self, auto& io) { io(self.epoch, self.offset); }
  bool operator==(const LogEnd&) const = default;
};

}  // namespace faultline::wire
