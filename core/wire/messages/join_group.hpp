#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/bytes.hpp"
#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct JoinGroupResponse {
  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    Bytes metadata;

    static void fields(auto& self, auto& io) {
      io(self.member_id);
      if (io.since(5)) io(self.group_instance_id);
      io(self.metadata);
    }
    bool operator==(const Member&) const = default;
  };

  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;
  Generation generation_id;
  std::optional<std::string> protocol_type;
  /// Null is for version 7 and later: before that, none is the empty string.
  std::optional<std::string> protocol_name = "";
  std::string leader;
  std::string member_id;
  /// Empty for all but the leader.
  std::vector<Member> members;

  static void fields(auto& self, auto& io) {
    if (io.since(2)) io(self.throttle_time_ms);
    io(self.error_code, self.generation_id);
    if (io.since(7)) io(self.protocol_type);
    io(self.protocol_name, self.leader, self.member_id, self.members);
  }
  bool operator==(const JoinGroupResponse&) const = default;
};

struct JoinGroupRequest {
  static constexpr Api api{
      .key = ApiKey::join_group, .min_version = 0, .max_version = 7, .first_flexible = 6};
  using Response = JoinGroupResponse;

  struct Protocol {
    std::string name;
    Bytes metadata;

    static void fields(auto& self, auto& io) { io(self.name, self.metadata); }
    bool operator==(const Protocol&) const = default;
  };

  std::string group_id;
  Millis session_timeout_ms{};
  /// Version 0 has none, and the session time-out serves for both.
  Millis rebalance_timeout_ms{-1};
  /// Empty on a first join.
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::string protocol_type;
  /// In order of preference.
  std::vector<Protocol> protocols;

  static void fields(auto& self, auto& io) {
    io(self.group_id, self.session_timeout_ms);
    if (io.since(1)) io(self.rebalance_timeout_ms);
    io(self.member_id);
    if (io.since(5)) io(self.group_instance_id);
    io(self.protocol_type, self.protocols);
  }
  bool operator==(const JoinGroupRequest&) const = default;
};

}  // namespace faultline::wire
