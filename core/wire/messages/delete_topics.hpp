#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct DeleteTopicsResponse {
  struct Topic {
    /// Null only from version 6, for an unknown topic id.
    std::optional<std::string> name;
    Uuid topic_id{};
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& io) {
      io(self.name);
      if (io.since(6)) io(self.topic_id);
      io(self.error_code);
      if (io.since(5)) io(self.error_message);
    }
    bool operator==(const Topic&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Topic> responses;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.responses); }
  bool operator==(const DeleteTopicsResponse&) const = default;
};

struct DeleteTopicsRequest {
  static constexpr Api api{
      .key = ApiKey::delete_topics, .min_version = 1, .max_version = 6, .first_flexible = 4};
  using Response = DeleteTopicsResponse;

  struct Topic {
    /// Null to delete by id.
    std::optional<std::string> name;
    Uuid topic_id{};

    static void fields(auto& self, auto& io) { io(self.name, self.topic_id); }
    bool operator==(const Topic&) const = default;
  };

  /// A version carries one of these two lists, so a sender fills in both.
  std::vector<Topic> topics;
  std::vector<std::string> topic_names;
  Millis timeout_ms{};

  static void fields(auto& self, auto& io) {
    if (io.since(6)) io(self.topics);
    if (!io.since(6)) io(self.topic_names);
    io(self.timeout_ms);
  }
  bool operator==(const DeleteTopicsRequest&) const = default;
};

}  // namespace faultline::wire
