#pragma once

#include <string>
#include <vector>

#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct ListGroupsResponse {
  struct Group {
    std::string group_id;
    std::string protocol_type;
    std::string group_state;

    static void fields(auto& self, auto& io) {
      io(self.group_id, self.protocol_type);
      if (io.since(4)) io(self.group_state);
    }
    bool operator==(const Group&) const = default;
  };

  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;
  std::vector<Group> groups;

  static void fields(auto& self, auto& io) {
    if (io.since(1)) io(self.throttle_time_ms);
    io(self.error_code, self.groups);
  }
  bool operator==(const ListGroupsResponse&) const = default;
};

struct ListGroupsRequest {
  static constexpr Api api{
      .key = ApiKey::list_groups, .min_version = 0, .max_version = 4, .first_flexible = 3};
  using Response = ListGroupsResponse;

  /// Empty for all states.
  std::vector<std::string> states_filter;

  static void fields(auto& self, auto& io) {
    if (io.since(4)) io(self.states_filter);
  }
  bool operator==(const ListGroupsRequest&) const = default;
};

}  // namespace faultline::wire
