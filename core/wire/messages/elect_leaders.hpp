#pragma once

#include "core/wire/cluster.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

enum class ElectionType : std::int8_t { preferred = 0, unclean = 1 };

struct ElectLeadersResponse {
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
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms);
    if (io.since(1)) io(self.error_code);
    io(self.topics);
  }
  bool operator==(const ElectLeadersResponse&) const = default;
};

struct ElectLeadersRequest {
  static constexpr Api api{
      .key = ApiKey::elect_leaders, .min_version = 0, .max_version = 2, .first_flexible = 2};
  using Response = ElectLeadersResponse;

  struct Topic {
    std::string name;
    std::vector<std::int32_t> partitions;

    static void fields(auto& self, auto& io) { io(self.name, self.partitions); }
    bool operator==(const Topic&) const = default;
  };

  ElectionType election_type = ElectionType::preferred;
  /// Null for every partition that needs the election.
  std::optional<std::vector<Topic>> topics;
  Millis timeout_ms{};

  static void fields(auto& self, auto& io) {
    if (io.since(1)) io(self.election_type);
    io(self.topics, self.timeout_ms);
  }
  bool operator==(const ElectLeadersRequest&) const = default;
};

}  // namespace faultline::wire
