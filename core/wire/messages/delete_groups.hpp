#pragma once

#include <string>
#include <vector>

#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct DeleteGroupsResponse {
  struct Group {
    std::string group_id;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& self, auto& io) { io(self.group_id, self.error_code); }
    bool operator==(const Group&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Group> results;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.results); }
  bool operator==(const DeleteGroupsResponse&) const = default;
};

struct DeleteGroupsRequest {
  static constexpr Api api{
      .key = ApiKey::delete_groups, .min_version = 0, .max_version = 2, .first_flexible = 2};
  using Response = DeleteGroupsResponse;

  std::vector<std::string> groups_names;

  static void fields(auto& self, auto& io) { io(self.groups_names); }
  bool operator==(const DeleteGroupsRequest&) const = default;
};

}  // namespace faultline::wire
