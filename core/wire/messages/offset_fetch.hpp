#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct OffsetFetchResponse {
  struct Partition {
    std::int32_t partition_index = 0;
    /// None, with no error, if nothing is committed.
    Offset committed_offset;
    LeaderEpoch committed_leader_epoch;
    std::optional<std::string> metadata = "";
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& io) {
      io(self.partition_index, self.committed_offset);
      if (io.since(5)) io(self.committed_leader_epoch);
      io(self.metadata, self.error_code);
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
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& self, auto& io) {
    if (io.since(3)) io(self.throttle_time_ms);
    io(self.topics);
    if (io.since(2)) io(self.error_code);
  }
  bool operator==(const OffsetFetchResponse&) const = default;
};

struct OffsetFetchRequest {
  static constexpr Api api{
      .key = ApiKey::offset_fetch, .min_version = 1, .max_version = 7, .first_flexible = 6};
  using Response = OffsetFetchResponse;

  struct Topic {
    std::string name;
    std::vector<std::int32_t> partition_indexes;

    static void fields(auto& self, auto& io) { io(self.name, self.partition_indexes); }
    bool operator==(const Topic&) const = default;
  };

  std::string group_id;
  /// Null asks for all that the group has, from version 2.
  std::optional<std::vector<Topic>> topics;
  bool require_stable = false;

  static void fields(auto& self, auto& io) {
    io(self.group_id, self.topics);
    if (io.since(7)) io(self.require_stable);
  }
  bool operator==(const OffsetFetchRequest&) const = default;
};

}  // namespace faultline::wire
