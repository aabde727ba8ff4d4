#pragma once

#include "core/wire/cluster.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct CreatePartitionsResponse {
  struct Topic {
    std::string name;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& io) { io(self.name, self.error_code, self.error_message); }
    bool operator==(const Topic&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Topic> results;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.results); }
  bool operator==(const CreatePartitionsResponse&) const = default;
};

struct CreatePartitionsRequest {
  static constexpr Api api{
      .key = ApiKey::create_partitions, .min_version = 0, .max_version = 3, .first_flexible = 2};
  using Response = CreatePartitionsResponse;

  struct Assignment {
    BrokerIds broker_ids;

    static void fields(auto& self, auto& io) { io(self.broker_ids); }
    bool operator==(const Assignment&) const = default;
  };

  struct Topic {
    std::string name;
    /// Of the old and the new partitions together.
    std::int32_t count = 0;
    /// Of the new partitions alone. Null leaves them to the controller.
    std::optional<std::vector<Assignment>> assignments;

    static void fields(auto& self, auto& io) { io(self.name, self.count, self.assignments); }
    bool operator==(const Topic&) const = default;
  };

  std::vector<Topic> topics;
  Millis timeout_ms{};
  bool validate_only = false;

  static void fields(auto& self, auto& io) { io(self.topics, self.timeout_ms, self.validate_only); }
  bool operator==(const CreatePartitionsRequest&) const = default;
};

}  // namespace faultline::wire
