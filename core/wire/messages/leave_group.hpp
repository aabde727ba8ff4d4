#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct LeaveGroupResponse {
  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& io) {
      io(self.member_id, self.group_instance_id, self.error_code);
    }
    bool operator==(const Member&) const = default;
  };

  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;
  std::vector<Member> members;

  static void fields(auto& self, auto& io) {
    if (io.since(1)) io(self.throttle_time_ms);
    io(self.error_code);
    if (io.since(3)) io(self.members);
  }
  bool operator==(const LeaveGroupResponse&) const = default;
};

struct LeaveGroupRequest {
  static constexpr Api api{
      .key = ApiKey::leave_group, .min_version = 0, .max_version = 4, .first_flexible = 4};
  using Response = LeaveGroupResponse;

  struct Member {
    /// May be empty if the instance id is given.
    std::string member_id;
    std::optional<std::string> group_instance_id;

    static void fields(auto& self, auto& io) { io(self.member_id, self.group_instance_id); }
    bool operator==(const Member&) const = default;
  };

  std::string group_id;
  /// Who leaves, before version 3.
  std::string member_id;
  /// Who leaves, from version 3.
  std::vector<Member> members;

  static void fields(auto& self, auto& io) {
    io(self.group_id);
    if (!io.since(3)) io(self.member_id);
    if (io.since(3)) io(self.members);
  }
  bool operator==(const LeaveGroupRequest&) const = default;
};

}  // namespace faultline::wire
