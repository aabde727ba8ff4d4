#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct MetadataResponse {
  struct Broker {
    BrokerId node_id;
    std::string host;
    std::int32_t port = 0;
    std::optional<std::string> rack;

    static void fields(auto& self, auto& io) {
      io(self.node_id, self.host, self.port);
      if (io.since(1)) io(self.rack);
    }
    bool operator==(const Broker&) const = default;
  };

  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    std::int32_t partition_index = 0;
    BrokerId leader_id;
    LeaderEpoch leader_epoch;
    std::vector<BrokerId> replica_nodes;
    std::vector<BrokerId> isr_nodes;
    std::vector<BrokerId> offline_replicas;

    static void fields(auto& self, auto& io) {
      io(self.error_code, self.partition_index, self.leader_id);
      if (io.since(7)) io(self.leader_epoch);
      io(self.replica_nodes, self.isr_nodes);
      if (io.since(5)) io(self.offline_replicas);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    ErrorCode error_code = ErrorCode::none;
    /// Null only from version 12, for an unknown topic id.
    std::optional<std::string> name;
    Uuid topic_id{};
    bool is_internal = false;
    std::vector<Partition> partitions;
    std::int32_t topic_authorized_operations = no_authorized_operations;

    static void fields(auto& self, auto& io) {
      io(self.error_code, self.name);
      if (io.since(10)) io(self.topic_id);
      if (io.since(1)) io(self.is_internal);
      io(self.partitions);
      if (io.since(8)) io(self.topic_authorized_operations);
    }
    bool operator==(const Topic&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Broker> brokers;
  std::optional<std::string> cluster_id;
  BrokerId controller_id;
  std::vector<Topic> topics;
  std::int32_t cluster_authorized_operations = no_authorized_operations;

  static void fields(auto& self, auto& io) {
    if (io.since(3)) io(self.throttle_time_ms);
    io(self.brokers);
    if (io.since(2)) io(self.cluster_id);
    if (io.since(1)) io(self.controller_id);
    io(self.topics);
    if (io.since(8) && !io.since(11)) io(self.cluster_authorized_operations);
  }
  bool operator==(const MetadataResponse&) const = default;
};

struct MetadataRequest {
  static constexpr Api api{
      .key = ApiKey::metadata, .min_version = 0, .max_version = 12, .first_flexible = 9};
  using Response = MetadataResponse;

  struct Topic {
    Uuid topic_id{};
    /// Null to ask by id.
    std::optional<std::string> name;

    static void fields(auto& self, auto& io) {
      if (io.since(10)) io(self.topic_id);
      io(self.name);
    }
    bool operator==(const Topic&) const = default;
  };

  /// Null asks for all topics. In version 0 an empty list does.
  std::optional<std::vector<Topic>> topics;
  bool allow_auto_topic_creation = true;
  bool include_cluster_authorized_operations = false;
  bool include_topic_authorized_operations = false;

  static void fields(auto& self, auto& io) {
    io(self.topics);
    if (io.since(4)) io(self.allow_auto_topic_creation);
    if (io.since(8) && !io.since(11)) io(self.include_cluster_authorized_operations);
    if (io.since(8)) io(self.include_topic_authorized_operations);
  }
  bool operator==(const MetadataRequest&) const = default;
};

}  // namespace faultline::wire
