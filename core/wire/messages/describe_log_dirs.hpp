#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct DescribeLogDirsResponse {
  struct Partition {
    std::int32_t partition_index = 0;
    std::int64_t partition_size = 0;
    std::int64_t offset_lag = 0;
    bool is_future_key = false;

    static void fields(auto& self, auto& io) {
      io(self.partition_index, self.partition_size, self.offset_lag, self.is_future_key);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& self, auto& io) { io(self.name, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  struct Directory {
    ErrorCode error_code = ErrorCode::none;
    std::string log_dir;
    std::vector<Topic> topics;

    static void fields(auto& self, auto& io) { io(self.error_code, self.log_dir, self.topics); }
    bool operator==(const Directory&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Directory> results;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.results); }
  bool operator==(const DescribeLogDirsResponse&) const = default;
};

struct DescribeLogDirsRequest {
  static constexpr Api api{
      .key = ApiKey::describe_log_dirs, .min_version = 1, .max_version = 2, .first_flexible = 2};
  using Response = DescribeLogDirsResponse;

  struct Topic {
    std::string topic;
    std::vector<std::int32_t> partitions;

    static void fields(auto& self, auto& io) { io(self.topic, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  /// Null asks for all.
  std::optional<std::vector<Topic>> topics;

  static void fields(auto& self, auto& io) { io(self.topics); }
  bool operator==(const DescribeLogDirsRequest&) const = default;
};

}  // namespace faultline::wire
