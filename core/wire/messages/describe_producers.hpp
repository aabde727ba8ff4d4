#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct DescribeProducersResponse {
  struct Producer {
    ProducerId producer_id;
    std::int32_t producer_epoch = -1;
    std::int32_t last_sequence = -1;
    WallTime last_timestamp = no_timestamp;
    std::int32_t coordinator_epoch = -1;
    Offset current_txn_start_offset;

    static void fields(auto& self, auto& io) {
      io(self.producer_id, self.producer_epoch, self.last_sequence, self.last_timestamp);
      io(self.coordinator_epoch, self.current_txn_start_offset);
    }
    bool operator==(const Producer&) const = default;
  };

  struct Partition {
    std::int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<Producer> active_producers;

    static void fields(auto& self, auto& io) {
      io(self.partition_index, self.error_code, self.error_message, self.active_producers);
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
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
  bool operator==(const DescribeProducersResponse&) const = default;
};

struct DescribeProducersRequest {
  static constexpr Api api{
      .key = ApiKey::describe_producers, .min_version = 0, .max_version = 0, .first_flexible = 0};
  using Response = DescribeProducersResponse;

  struct Topic {
    std::string name;
    std::vector<std::int32_t> partition_indexes;

    static void fields(auto& self, auto& io) { io(self.name, self.partition_indexes); }
    bool operator==(const Topic&) const = default;
  };

  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) { io(self.topics); }
  bool operator==(const DescribeProducersRequest&) const = default;
};

}  // namespace faultline::wire
