#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/bytes.hpp"
#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct SyncGroupResponse {
  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  Bytes assignment;

  static void fields(auto& self, auto& io) {
    if (io.since(1)) io(self.throttle_time_ms);
    io(self.error_code);
    if (io.since(5)) io(self.protocol_type, self.protocol_name);
    io(self.assignment);
  }
  bool operator==(const SyncGroupResponse&) const = default;
};

struct SyncGroupRequest {
  static constexpr Api api{
      .key = ApiKey::sync_group, .min_version = 0, .max_version = 5, .first_flexible = 4};
  using Response = SyncGroupResponse;

  struct Assignment {
    std::string member_id;
    Bytes assignment;

    static void fields(auto& self, auto& io) { io(self.member_id, self.assignment); }
    bool operator==(const Assignment&) const = default;
  };

  std::string group_id;
  Generation generation_id;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  /// Empty from all but the leader.
  std::vector<Assignment> assignments;

  static void fields(auto& self, auto& io) {
    io(self.group_id, self.generation_id, self.member_id);
    if (io.since(3)) io(self.group_instance_id);
    if (io.since(5)) io(self.protocol_type, self.protocol_name);
    io(self.assignments);
  }
  bool operator==(const SyncGroupRequest&) const = default;
};

}  // namespace faultline::wire
