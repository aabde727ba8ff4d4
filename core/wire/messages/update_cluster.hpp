#pragma once

#include "core/wire/cluster.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct UpdateClusterResponse {
  /// For each leaderless partition in the request from which the broker is struck.
  struct StruckReplica {
    TopicPartition partition;
    LeaderEpoch leader_epoch;
    LogEnd end;

    static void fields(auto& self, auto& io) {
      io(self.partition.topic, self.partition.partition, self.leader_epoch, self.end);
    }
  };

  ErrorCode error_code = ErrorCode::none;
  std::vector<StruckReplica> struck_replicas;

  static void fields(auto& self, auto& io) { io(self.error_code, self.struck_replicas); }
};

/// From the controller to each broker: Kafka's LeaderAndIsr and UpdateMetadata in one.
struct UpdateClusterRequest {
  static constexpr Api api = internal_api(0);
  using Response = UpdateClusterResponse;

  struct Setting {
    std::string name;
    std::string value;

    static void fields(auto& self, auto& io) { io(self.name, self.value); }
  };

  struct Topic {
    std::string name;
    Uuid id{};
    std::vector<Setting> config;
    /// As the controller resolves it. Eligible replicas are safe only if leaders use the same.
    std::int32_t min_isr = 1;
    /// All of a topic that the broker has not heard of, in order; otherwise those that changed.
    std::vector<PartitionState> partitions;

    static void fields(auto& self, auto& io) {
      io(self.name, self.id, self.config, self.min_isr, self.partitions);
    }
  };

  /// What was set at run time, for the receiver alone and as the default for all brokers.
  struct BrokerConfig {
    std::vector<Setting> own;
    std::vector<Setting> shared;

    static void fields(auto& self, auto& io) { io(self.own, self.shared); }
  };

  BrokerId controller;
  ControllerEpoch controller_epoch;
  /// Rises within a controller epoch, so that a broker can tell an update that was overtaken.
  std::int64_t revision = 0;
  /// The registration that this is meant for (KIP-380).
  BrokerEpoch broker_epoch;
  /// Whether `topics` is all there is, or only what changed since an acknowledged update.
  bool whole = false;
  std::vector<BrokerInfo> brokers;
  std::vector<Topic> topics;
  /// Always whole, and absent if there is nothing in it.
  std::optional<BrokerConfig> broker_config;

  static void fields(auto& self, auto& io) {
    io(self.controller, self.controller_epoch, self.revision, self.broker_epoch, self.whole);
    io(self.brokers, self.topics);
  }
  static void tagged_fields(auto& self, auto& io) { io(0, self.broker_config); }
};

}  // namespace faultline::wire
