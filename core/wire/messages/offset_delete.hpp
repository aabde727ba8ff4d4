#pragma once

#include <string>
#include <vector>

#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct OffsetDeleteResponse {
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

  ErrorCode error_code = ErrorCode::none;
  Millis throttle_time_ms{};
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) {
    io(self.error_code, self.throttle_time_ms, self.topics);
  }
  bool operator==(const OffsetDeleteResponse&) const = default;
};

struct OffsetDeleteRequest {
  static constexpr Api api{.key = ApiKey::offset_delete,
                           .min_version = 0,
                           .max_version = 0,
                           .first_flexible = never_flexible};
  using Response = OffsetDeleteResponse;

  struct Topic {
    std::string name;
    std::vector<std::int32_t> partitions;

    static void fields(auto& self, auto& io) { io(self.name, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) { io(self.group_id, self.topics); }
  bool operator==(const OffsetDeleteRequest&) const = default;
};

}  // namespace faultline::wire
