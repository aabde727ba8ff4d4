#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct OffsetCommitResponse {
  struct Partition {
    std::int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& io) { io(self.partition_index, self.error_code); }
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
    if (io.since(3)) io(self.throttle_time_ms);
    io(self.topics);
  }
  bool operator==(const OffsetCommitResponse&) const = default;
};

struct OffsetCommitRequest {
  static constexpr Api api{
      .key = ApiKey::offset_commit, .min_version = 2, .max_version = 8, .first_flexible = 8};
  using Response = OffsetCommitResponse;

  struct Partition {
    std::int32_t partition_index = 0;
    Offset committed_offset;
    LeaderEpoch committed_leader_epoch;
    std::optional<std::string> committed_metadata;

    static void fields(auto& self, auto& io) {
      io(self.partition_index, self.committed_offset);
      if (io.since(6)) io(self.committed_leader_epoch);
      io(self.committed_metadata);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.name, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  std::string group_id;
  /// None from a consumer that uses the group only to store offsets.
  Generation generation_id;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  /// -1 leaves it to the broker, as every version from 5 does.
  std::chrono::milliseconds retention_time_ms{-1};
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) {
    io(self.group_id, self.generation_id, self.member_id);
    if (io.since(7)) io(self.group_instance_id);
    if (!io.since(5)) io(self.retention_time_ms);
    io(self.topics);
  }
  bool operator==(const OffsetCommitRequest&) const = default;
};

}  // namespace faultline::wire
