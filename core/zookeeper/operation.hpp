#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/zookeeper/types.hpp"

namespace faultline::zookeeper {

/// The default lets anyone do anything.
struct Acl {
  std::int32_t permissions = 31;
  std::string scheme = "world";
  std::string id = "anyone";

  static void fields(auto& self, auto& io) { io(self.permissions, self.scheme, self.id); }
  bool operator==(const Acl&) const = default;
};

/// One write, alone or as a step of a multi.
struct Op {
  OpCode code = OpCode::check;
  std::string path;
  std::string data;
  std::vector<Acl> acl;
  CreateMode mode = CreateMode::persistent;
  std::int32_t version = any_version;

  static Op create(std::string path, std::string data, CreateMode mode = CreateMode::persistent);
  static Op remove(std::string path, std::int32_t version = any_version);
  static Op set_data(std::string path, std::string data, std::int32_t version = any_version);
  static Op check(std::string path, std::int32_t version);

  bool creates() const { return code == OpCode::create || code == OpCode::create2; }

  /// The body of the request. `code` comes in the header before it.
  static void fields(auto& self, auto& io) {
    io(self.path);
    switch (self.code) {
      case OpCode::create:
      case OpCode::create2: return io(self.data, self.acl, self.mode);
      case OpCode::set_data: return io(self.data, self.version);
      case OpCode::set_acl: return io(self.acl, self.version);
      default: return io(self.version);
    }
  }
  bool operator==(const Op&) const = default;
};

struct OpResult {
  OpCode code = OpCode::check;
  /// Of a create: the path, with any sequence number.
  std::string path;
  /// Of a set: the znode afterwards.
  Stat stat;
  /// Of each step of a multi that failed, whose `code` is then OpCode::error.
  Error error = Error::ok;

  /// The body of the reply. `code` comes from the request, or from the header in a multi.
  static void fields(auto& self, auto& io) {
    switch (self.code) {
      case OpCode::create: return io(self.path);
      case OpCode::create2: return io(self.path, self.stat);
      case OpCode::set_data:
      case OpCode::set_acl: return io(self.stat);
      case OpCode::error: return io(self.error);
      default: return;
    }
  }
  bool operator==(const OpResult&) const = default;
};

struct MultiError {
  Error code = Error::ok;
  /// The step that was refused. None if the request failed as a whole, as on a connection loss.
  std::optional<std::size_t> index;

  bool operator==(const MultiError&) const = default;
};

}  // namespace faultline::zookeeper
