#pragma once

#include "core/wire/cluster.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

/// As the offset to delete up to, it stands for the high watermark.
inline constexpr Offset all_committed_records{-1};

struct DeleteRecordsResponse {
  struct Partition {
    std::int32_t partition_index = 0;
    /// The lowest start among the live replicas.
    Offset low_watermark;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& io) {
      io(self.partition_index, self.low_watermark, self.error_code);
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
  bool operator==(const DeleteRecordsResponse&) const = default;
};

struct DeleteRecordsRequest {
  static constexpr Api api{
      .key = ApiKey::delete_records, .min_version = 0, .max_version = 2, .first_flexible = 2};
  using Response = DeleteRecordsResponse;

  struct Partition {
    std::int32_t partition_index = 0;
    /// The first offset to keep.
    Offset offset;

    static void fields(auto& self, auto& io) { io(self.partition_index, self.offset); }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.name, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  std::vector<Topic> topics;
  Millis timeout_ms{};

  static void fields(auto& self, auto& io) { io(self.topics, self.timeout_ms); }
  bool operator==(const DeleteRecordsRequest&) const = default;
};

}  // namespace faultline::wire
