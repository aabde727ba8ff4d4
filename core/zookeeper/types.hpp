#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/runtime/time.hpp"

namespace faultline::zookeeper {

/// A transaction's place in the history: its leader's epoch, then a count within that epoch.
struct Zxid {
  std::int64_t value = 0;

  static constexpr Zxid of(std::uint32_t epoch, std::uint32_t counter) {
    return {static_cast<std::int64_t>(std::uint64_t{epoch} << 32 | counter)};
  }
  constexpr std::uint32_t epoch() const { return static_cast<std::uint32_t>(value >> 32); }
  constexpr std::uint32_t counter() const { return static_cast<std::uint32_t>(value); }

  static void fields(auto& self, auto& io) { io(self.value); }
  friend constexpr auto operator<=>(Zxid, Zxid) = default;
};

enum class SessionId : std::int64_t { none = 0 };

/// All that it takes to use a session.
struct Credentials {
  SessionId id = SessionId::none;
  std::string password = std::string(16, '\0');

  static void fields(auto& self, auto& io) { io(self.id, self.password); }
  bool operator==(const Credentials&) const = default;
};

enum class Error : std::int32_t {
  ok = 0,
  runtime_inconsistency = -2,
  /// The request may or may not have taken effect, so a retry can collide with it.
  connection_loss = -4,
  marshalling_error = -5,
  unimplemented = -6,
  bad_arguments = -8,
  no_node = -101,
  no_auth = -102,
  bad_version = -103,
  no_children_for_ephemerals = -108,
  node_exists = -110,
  not_empty = -111,
  session_expired = -112,
  invalid_acl = -114,
  auth_failed = -115,
  session_moved = -118,
};

std::string_view name(Error error);

/// As an expected version, matches all.
inline constexpr std::int32_t any_version = -1;

struct Stat {
  Zxid czxid;
  Zxid mzxid;
  WallTime ctime;
  WallTime mtime;
  std::int32_t version = 0;
  std::int32_t cversion = 0;
  std::int32_t aversion = 0;
  SessionId ephemeral_owner = SessionId::none;
  std::int32_t data_length = 0;
  std::int32_t num_children = 0;
  Zxid pzxid;

  static void fields(auto& self, auto& io) {
    io(self.czxid, self.mzxid, self.ctime, self.mtime, self.version, self.cversion, self.aversion,
       self.ephemeral_owner, self.data_length, self.num_children, self.pzxid);
  }
  bool operator==(const Stat&) const = default;
};

struct NodeData {
  std::string data;
  Stat stat;

  static void fields(auto& self, auto& io) { io(self.data, self.stat); }
};

enum class CreateMode : std::int32_t {
  persistent = 0,
  ephemeral = 1,
  persistent_sequential = 2,
  ephemeral_sequential = 3,
};

constexpr bool is_ephemeral(CreateMode mode) {
  return mode == CreateMode::ephemeral || mode == CreateMode::ephemeral_sequential;
}

constexpr bool is_sequential(CreateMode mode) {
  return mode == CreateMode::persistent_sequential || mode == CreateMode::ephemeral_sequential;
}

enum class OpCode : std::int32_t {
  close_session = -11,
  create_session = -10,
  error = -1,
  create = 1,
  remove = 2,
  exists = 3,
  get_data = 4,
  set_data = 5,
  get_acl = 6,
  set_acl = 7,
  get_children = 8,
  sync = 9,
  ping = 11,
  get_children2 = 12,
  check = 13,
  multi = 14,
  create2 = 15,
  auth = 100,
  set_watches = 101,
};

struct WatchEvent {
  enum class Type : std::int32_t { created = 1, deleted, data_changed, children_changed };

  Type type = Type::created;
  std::string path;

  bool operator==(const WatchEvent&) const = default;
};

}  // namespace faultline::zookeeper
