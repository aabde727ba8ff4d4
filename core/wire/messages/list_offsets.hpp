#pragma once

#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

/// What a request can ask for in place of a time.
inline constexpr WallTime latest_timestamp{-1ms};
inline constexpr WallTime earliest_timestamp{-2ms};
inline constexpr WallTime max_timestamp{-3ms};

struct ListOffsetsResponse {
  struct Partition {
    std::int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    WallTime timestamp = no_timestamp;
    Offset offset;
    LeaderEpoch leader_epoch;

    static void fields(auto& self, auto& io) {
      io(self.partition_index, self.error_code, self.timestamp, self.offset);
      if (io.since(4)) io(self.leader_epoch);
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

  static void fields(auto& self, auto& io) {
    if (io.since(2)) io(self.throttle_time_ms);
    io(self.topics);
  }
  bool operator==(const ListOffsetsResponse&) const = default;
};

struct ListOffsetsRequest {
  static constexpr Api api{
      .key = ApiKey::list_offsets, .min_version = 1, .max_version = 7, .first_flexible = 6};
  using Response = ListOffsetsResponse;

  struct Partition {
    std::int32_t partition_index = 0;
    LeaderEpoch current_leader_epoch;
    WallTime timestamp = latest_timestamp;

    static void fields(auto& self, auto& io) {
      io(self.partition_index);
      if (io.since(4)) io(self.current_leader_epoch);
      io(self.timestamp);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.name, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  /// None for a consumer.
  BrokerId replica_id;
  IsolationLevel isolation_level = IsolationLevel::read_uncommitted;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) {
    io(self.replica_id);
    if (io.since(2)) io(self.isolation_level);
    io(self.topics);
  }
  bool operator==(const ListOffsetsRequest&) const = default;
};

}  // namespace faultline::wire
