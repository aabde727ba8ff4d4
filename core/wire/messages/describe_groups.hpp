#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/bytes.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct DescribeGroupsResponse {
  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    std::string client_id;
    std::string client_host;
    Bytes member_metadata;
    Bytes member_assignment;

    static void fields(auto& self, auto& io) {
      io(self.member_id);
      if (io.since(4)) io(self.group_instance_id);
      io(self.client_id, self.client_host, self.member_metadata, self.member_assignment);
    }
    bool operator==(const Member&) const = default;
  };

  struct Group {
    ErrorCode error_code = ErrorCode::none;
    std::string group_id;
    std::string group_state;
    std::string protocol_type;
    /// The name of the chosen protocol.
    std::string protocol_data;
    std::vector<Member> members;
    std::int32_t authorized_operations = no_authorized_operations;

    static void fields(auto& self, auto& io) {
      io(self.error_code, self.group_id, self.group_state, self.protocol_type, self.protocol_data,
         self.members);
      if (io.since(3)) io(self.authorized_operations);
    }
    bool operator==(const Group&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Group> groups;

  static void fields(auto& self, auto& io) {
    if (io.since(1)) io(self.throttle_time_ms);
    io(self.groups);
  }
  bool operator==(const DescribeGroupsResponse&) const = default;
};

struct DescribeGroupsRequest {
  static constexpr Api api{
      .key = ApiKey::describe_groups, .min_version = 0, .max_version = 5, .first_flexible = 5};
  using Response = DescribeGroupsResponse;

  std::vector<std::string> groups;
  bool include_authorized_operations = false;

  static void fields(auto& self, auto& io) {
    io(self.groups);
    if (io.since(3)) io(self.include_authorized_operations);
  }
  bool operator==(const DescribeGroupsRequest&) const = default;
};

}  // namespace faultline::wire
