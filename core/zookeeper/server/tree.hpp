#pragma once

#include <array>
#include <map>
#include <set>

#include "core/zookeeper/server/transaction.hpp"

namespace faultline::zookeeper {

/// The znodes of a new tree, which cannot be removed.
inline constexpr std::array<std::string_view, 4> built_in_paths{
    "/", "/zookeeper", "/zookeeper/config", "/zookeeper/quota"};

/// The replicated state: znodes and sessions. It holds committed transactions only, so nothing in
/// it is ever undone.
class Tree {
 public:
  struct Node {
    std::string data;
    std::vector<Acl> acl;
    Stat stat;
    std::set<std::string, std::less<>> children;

    static void fields(auto& self, auto& io) { io(self.data, self.acl, self.stat); }
  };

  struct Session {
    SessionTerms terms;
    std::set<std::string, std::less<>> ephemerals;
  };

  Tree();

  /// None if `image` is malformed.
  static std::optional<Tree> from_image(Payload image);
  Payload image() const;

  /// Gives a result for each op, with the stat of what it wrote. None if the transaction was not
  /// prepared against this tree, which is then of no further use.
  std::optional<std::vector<OpResult>> apply(const Transaction& transaction);

  /// Of the last transaction applied.
  Position position() const { return position_; }
  /// Of all znodes and sessions, kept up as they change.
  std::uint64_t digest() const { return digest_; }

  std::size_t node_count() const { return nodes_.size(); }
  const Node* find(std::string_view path) const;
  const Session* find(SessionId id) const;
  const std::map<SessionId, Session>& sessions() const { return sessions_; }

 private:
  using Nodes = std::map<std::string, Node, std::less<>>;

  std::optional<Stat> apply(const Op& op, const Transaction& transaction);
  bool apply_to_sessions(const Transaction& transaction);
  std::optional<Stat> create(const Op& op, const Transaction& transaction);
  std::optional<Stat> remove(Nodes::iterator node, Zxid zxid);

  bool insert(const std::string& path, Node node);
  bool open_session(SessionId id, const SessionTerms& terms);
  bool close_session(SessionId id);
  void note_child_change(std::string_view child, Zxid zxid);
  template <class Change>
  Stat modify(Nodes::iterator node, Change change);

  Nodes nodes_;
  std::map<SessionId, Session> sessions_;
  Position position_;
  std::uint64_t digest_ = 0;
};

/// Versions wrap around, as Java's integers do.
constexpr std::int32_t next_version(std::int32_t version) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(version) + 1);
}

}  // namespace faultline::zookeeper
