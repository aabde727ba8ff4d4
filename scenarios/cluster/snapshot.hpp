#pragma once

#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/runtime/time.hpp"

/// Where each node stood at one moment, going by what it had reported. So for a node that is down,
/// it is where it stood when it went down.
namespace faultline::scenario {

enum class ReplicaRole : std::uint8_t {
  follower,
  leader,
  /// The controller has moved on, and the replica has not been seen to follow yet.
  deposed,
};

struct ReplicaState {
  std::string topic;
  std::int32_t partition = 0;
  ReplicaRole role = ReplicaRole::follower;
  /// The latest in which it led, appended or moved its high watermark.
  LeaderEpoch epoch;
  Offset start;
  Offset end;
  Offset high_watermark;
  /// As ZooKeeper holds it.
  std::vector<BrokerId> isr;

  static void fields(auto& self, auto& io) {
    io(self.topic, self.partition, self.role, self.epoch, self.start, self.end, self.high_watermark,
       self.isr);
  }
};

struct NodeState {
  std::string name;
  bool up = false;
  /// The kinds of those in force.
  std::vector<std::string> faults;

  static void fields(auto& self, auto& io) { io(self.name, self.up, self.faults); }
};

struct BrokerState {
  NodeState node;
  /// Invalid unless ZooKeeper holds its registration.
  BrokerEpoch registration;
  /// Invalid unless it is the last to have been elected, and still registered.
  ControllerEpoch controller_epoch;
  std::vector<ReplicaState> replicas;

  static void fields(auto& self, auto& io) {
    io(self.node, self.registration, self.controller_epoch, self.replicas);
  }
};

struct ZooKeeperState {
  NodeState node;
  /// Whether it is the last to have been elected.
  bool leader = false;
  /// The last that it applied.
  std::int64_t zxid = 0;

  static void fields(auto& self, auto& io) { io(self.node, self.leader, self.zxid); }
};

struct MemberState {
  std::string id;
  /// As in "orders-0".
  std::vector<std::string> partitions;

  static void fields(auto& self, auto& io) { io(self.id, self.partitions); }
};

struct GroupState {
  std::string name;
  BrokerId coordinator;
  /// The last one that settled, and its members.
  Generation generation;
  std::vector<MemberState> members;
  bool rebalancing = false;

  static void fields(auto& self, auto& io) {
    io(self.name, self.coordinator, self.generation, self.members, self.rebalancing);
  }
};

struct Snapshot {
  /// Since time 0.
  Duration at{};
  std::vector<BrokerState> brokers;
  std::vector<ZooKeeperState> zookeepers;
  std::vector<NodeState> clients;
  std::vector<GroupState> groups;

  static void fields(auto& self, auto& io) {
    io(self.at, self.brokers, self.zookeepers, self.clients, self.groups);
  }
};

}  // namespace faultline::scenario
