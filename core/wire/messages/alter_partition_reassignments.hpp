#pragma once

#include "core/wire/cluster.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct AlterPartitionReassignmentsResponse {
  struct Partition {
    std::int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& io) {
      io(self.partition_index, self.error_code, self.error_message);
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
  bool operator==(const AlterPartitionReassignmentsResponse&) const = default;
};

struct AlterPartitionReassignmentsRequest {
  static constexpr Api api{.key = ApiKey::alter_partition_reassignments,
                           .min_version = 0,
                           .max_version = 0,
                           .first_flexible = 0};
  using Response = AlterPartitionReassignmentsResponse;

  struct Partition {
    std::int32_t partition_index = 0;
    /// Null cancels.
    std::optional<BrokerIds> replicas;

    static void fields(auto& self, auto& io) { io(self.partition_index, self.replicas); }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.name, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  Millis timeout_ms{};
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) { io(self.timeout_ms, self.topics); }
  bool operator==(const AlterPartitionReassignmentsRequest&) const = default;
};

}  // namespace faultline::wire
