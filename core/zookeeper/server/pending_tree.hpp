#pragma once

#include <deque>

#include "core/runtime/result.hpp"
#include "core/zookeeper/server/tree.hpp"

namespace faultline::zookeeper {

/// The tree as it will be once all that the leader has proposed is committed. Writes are validated
/// against this, which lets any number of them be under way.
class PendingTree {
 public:
  explicit PendingTree(const Tree& committed) : committed_(committed) {}

  /// Gives the ops to propose under `zxid`, with sequence numbers filled in, and counts them as
  /// pending. If one is refused, none counts.
  Result<std::vector<Op>, MultiError> prepare(std::vector<Op> ops, SessionId session, Zxid zxid);
  std::set<std::string, std::less<>> ephemerals_of(SessionId session) const;

  /// Forgets the changes that the committed tree has caught up with.
  void trim();

 private:
  /// As much of a znode as validation needs.
  struct Outline {
    bool exists = false;
    std::int32_t version = 0;
    std::int32_t aversion = 0;
    std::int64_t children = 0;
    std::int64_t children_ever = 0;
    SessionId owner = SessionId::none;
    Zxid changed;
  };
  using Outlines = std::map<std::string, Outline, std::less<>>;

  Error prepare(Op& op, SessionId session, Outlines& draft) const;
  Error prepare_create(Op& op, SessionId session, Outlines& draft) const;
  /// The entry for `path` in `draft`, copied there on first use.
  Outline& outline(std::string_view path, Outlines& draft) const;

  const Tree& committed_;
  Outlines pending_;
  std::deque<std::pair<Zxid, std::string>> changes_;
};

}  // namespace faultline::zookeeper
