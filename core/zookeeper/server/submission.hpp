#pragma once

#include "core/zookeeper/server/transaction.hpp"

namespace faultline::zookeeper {

/// Names a client's connection within one server.
enum class ConnectionId : std::uint64_t {};

/// A client's request that only the leader can decide.
struct Submission {
  enum class Kind : std::int8_t { open_session, resume_session, close_session, write, sync };

  Kind kind = Kind::write;
  ConnectionId connection{};
  SessionId session = SessionId::none;
  /// Of a session to open or resume.
  SessionTerms terms;
  Multi<Op> ops;

  static void fields(auto& self, auto& io) {
    io(self.kind, self.connection, self.session, self.terms, self.ops);
  }
};

/// What the leader made of a connection's oldest undecided Submission. It reaches the server ahead
/// of the proposal that it names, and holds for the client once that proposal is applied.
struct Ruling {
  ConnectionId connection{};
  Zxid zxid;
  SessionId session = SessionId::none;
  Error error = Error::ok;
  std::uint32_t refused_step = 0;

  static void fields(auto& self, auto& io) {
    io(self.connection, self.zxid, self.session, self.error, self.refused_step);
  }
};

/// The way to the leader, for a server that serves clients.
class Upstream {
 public:
  virtual ~Upstream() = default;
  /// Each gets a Ruling, in order, possibly within this call.
  virtual void submit(Submission submission) = 0;
  /// The session's client has been heard from.
  virtual void touch(SessionId session) = 0;
};

}  // namespace faultline::zookeeper
