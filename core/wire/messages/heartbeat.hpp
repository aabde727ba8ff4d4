#pragma once

#include <optional>
#include <string>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct HeartbeatResponse {
  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& self, auto& io) {
    if (io.since(1)) io(self.throttle_time_ms);
    io(self.error_code);
  }
  bool operator==(const HeartbeatResponse&) const = default;
};

struct HeartbeatRequest {
  static constexpr Api api{
      .key = ApiKey::heartbeat, .min_version = 0, .max_version = 4, .first_flexible = 4};
  using Response = HeartbeatResponse;

  std::string group_id;
  Generation generation_id;
  std::string member_id;
  std::optional<std::string> group_instance_id;

  static void fields(auto& self, auto& io) {
    io(self.group_id, self.generation_id, self.member_id);
    if (io.since(3)) io(self.group_instance_id);
  }
  bool operator==(const HeartbeatRequest&) const = default;
};

}  // namespace faultline::wire
