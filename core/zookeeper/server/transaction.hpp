#pragma once

#include "core/zookeeper/protocol.hpp"

namespace faultline::zookeeper {

/// A point in a history. The digest covers every transaction up to it, so equal positions mean
/// equal histories even where lost disks have let a zxid be used twice.
struct Position {
  Zxid zxid;
  std::uint64_t digest = 0;

  static void fields(auto& self, auto& io) { io(self.zxid, self.digest); }
  bool operator==(const Position&) const = default;
};

struct SessionTerms {
  std::string password;
  Millis timeout{};

  static void fields(auto& self, auto& io) { io(self.password, self.timeout); }
  bool operator==(const SessionTerms&) const = default;
};

/// A change that the leader has validated, so that applying it takes no decisions.
struct Transaction {
  enum class Kind : std::int8_t { write, open_session, close_session };

  Position position;
  WallTime time;
  Kind kind = Kind::write;
  SessionId session = SessionId::none;
  /// Of a session that opens.
  SessionTerms terms;
  /// With sequence numbers filled in. A write that was refused has none, and a session that closes
  /// has the removal of each of its ephemeral znodes.
  Multi<Op> ops;

  Zxid zxid() const { return position.zxid; }

  static void fields(auto& self, auto& io) {
    io(self.position, self.time, self.kind, self.session, self.ops);
    if (self.kind == Kind::open_session) io(self.terms);
  }
  bool operator==(const Transaction&) const = default;
};

}  // namespace faultline::zookeeper
