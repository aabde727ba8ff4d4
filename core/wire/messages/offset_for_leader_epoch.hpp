#pragma once

#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct OffsetForLeaderEpochResponse {
  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    std::int32_t partition = 0;
    LeaderEpoch leader_epoch;
    Offset end_offset;

    static void fields(auto& self, auto& io) {
      io(self.error_code, self.partition, self.leader_epoch, self.end_offset);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.topic, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
  bool operator==(const OffsetForLeaderEpochResponse&) const = default;
};

struct OffsetForLeaderEpochRequest {
  static constexpr Api api{.key = ApiKey::offset_for_leader_epoch,
                           .min_version = 2,
                           .max_version = 4,
                           .first_flexible = 4};
  using Response = OffsetForLeaderEpochResponse;

  struct Partition {
    std::int32_t partition = 0;
    LeaderEpoch current_leader_epoch;
    LeaderEpoch leader_epoch;

    static void fields(auto& self, auto& io) {
      io(self.partition, self.current_leader_epoch, self.leader_epoch);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.topic, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  /// Negative for a consumer.
  BrokerId replica_id;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) {
    if (io.since(3)) io(self.replica_id);
    io(self.topics);
  }
  bool operator==(const OffsetForLeaderEpochRequest&) const = default;
};

}  // namespace faultline::wire
