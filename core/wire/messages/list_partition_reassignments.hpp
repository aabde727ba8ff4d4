#pragma once

#include "core/wire/cluster.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct ListPartitionReassignmentsResponse {
  struct Partition {
    std::int32_t partition_index = 0;
    BrokerIds replicas;
    BrokerIds adding_replicas;
    BrokerIds removing_replicas;

    static void fields(auto& self, auto& io) {
      io(self.partition_index, self.replicas, self.adding_replicas, self.removing_replicas);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.name, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error_code, self.error_message, self.topics);
  }
  bool operator==(const ListPartitionReassignmentsResponse&) const = default;
};

struct ListPartitionReassignmentsRequest {
  static constexpr Api api{.key = ApiKey::list_partition_reassignments,
                           .min_version = 0,
                           .max_version = 0,
                           .first_flexible = 0};
  using Response = ListPartitionReassignmentsResponse;

  struct Topic {
    std::string name;
    std::vector<std::int32_t> partition_indexes;

    static void fields(auto& self, auto& io) { io(self.name, self.partition_indexes); }
    bool operator==(const Topic&) const = default;
  };

  Millis timeout_ms{};
  /// Null for all.
  std::optional<std::vector<Topic>> topics;

  static void fields(auto& self, auto& io) { io(self.timeout_ms, self.topics); }
  bool operator==(const ListPartitionReassignmentsRequest&) const = default;
};

}  // namespace faultline::wire
