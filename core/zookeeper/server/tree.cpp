#include "core/zookeeper/server/tree.hpp"

#include "core/zookeeper/server/digest.hpp"
#include "core/zookeeper/server/path.hpp"

namespace faultline::zookeeper {

Tree::Tree() {
  for (const std::string_view path : built_in_paths) insert(std::string(path), {.acl = {Acl{}}});
  for (auto node = nodes_.begin(); node != nodes_.end(); ++node) {
    modify(node, [](Node& parent) {
      parent.stat.num_children = static_cast<std::int32_t>(parent.children.size());
    });
  }
}

Payload Tree::image() const {
  wire::Encoder out(jute);
  out(position_, std::uint64_t{sessions_.size()}, std::uint64_t{nodes_.size()});
  for (const auto& [id, session] : sessions_) out(id, session.terms);
  // In the order of their paths, parents come before their children.
  for (const auto& [path, node] : nodes_) out(path, node);
  return out.finish();
}

std::optional<Tree> Tree::from_image(Payload image) {
  Tree tree;
  tree.nodes_.clear();
  tree.digest_ = 0;
  wire::Decoder in(std::move(image), jute);
  std::uint64_t sessions = 0;
  std::uint64_t nodes = 0;
  in(tree.position_, sessions, nodes);
  for (; sessions > 0 && in.ok(); --sessions) {
    SessionId id{};
    SessionTerms terms;
    in(id, terms);
    if (!tree.open_session(id, terms)) in.fail();
  }
  for (; nodes > 0 && in.ok(); --nodes) {
    std::string path;
    Node node;
    in(path, node);
    if (!tree.insert(path, std::move(node))) in.fail();
  }
  if (!in.ok() || tree.nodes_.empty()) return std::nullopt;
  return tree;
}

const Tree::Node* Tree::find(std::string_view path) const {
  const auto node = nodes_.find(path);
  return node == nodes_.end() ? nullptr : &node->second;
}

const Tree::Session* Tree::find(SessionId id) const {
  const auto session = sessions_.find(id);
  return session == sessions_.end() ? nullptr : &session->second;
}

std::optional<std::vector<OpResult>> Tree::apply(const Transaction& transaction) {
  std::vector<OpResult> results;
  for (const Op& op : transaction.ops.steps) {
    const auto stat = apply(op, transaction);
    if (!stat) return std::nullopt;
    results.push_back({.code = op.code, .path = op.path, .stat = *stat});
  }
  if (!apply_to_sessions(transaction)) return std::nullopt;
  position_ = transaction.position;
  return results;
}

std::optional<Stat> Tree::apply(const Op& op, const Transaction& transaction) {
  if (op.creates()) return create(op, transaction);
  const auto found = nodes_.find(op.path);
  if (found == nodes_.end()) return std::nullopt;
  switch (op.code) {
    case OpCode::remove: return remove(found, transaction.zxid());
    case OpCode::check: return found->second.stat;
    case OpCode::set_data:
      return modify(found, [&](Node& node) {
        node.data = op.data;
        node.stat.data_length = static_cast<std::int32_t>(op.data.size());
        node.stat.version = next_version(node.stat.version);
        node.stat.mzxid = transaction.zxid();
        node.stat.mtime = transaction.time;
      });
    case OpCode::set_acl:
      return modify(found, [&](Node& node) {
        node.acl = op.acl;
        node.stat.aversion = next_version(node.stat.aversion);
      });
    default: return std::nullopt;
  }
}

bool Tree::apply_to_sessions(const Transaction& transaction) {
  switch (transaction.kind) {
    case Transaction::Kind::write: return true;
    case Transaction::Kind::open_session:
      return open_session(transaction.session, transaction.terms);
    case Transaction::Kind::close_session: return close_session(transaction.session);
  }
  return false;
}

std::optional<Stat> Tree::create(const Op& op, const Transaction& transaction) {
  const Stat stat{.czxid = transaction.zxid(),
                  .mzxid = transaction.zxid(),
                  .ctime = transaction.time,
                  .mtime = transaction.time,
                  .ephemeral_owner = is_ephemeral(op.mode) ? transaction.session : SessionId::none,
                  .data_length = static_cast<std::int32_t>(op.data.size()),
                  .pzxid = transaction.zxid()};
  if (!insert(op.path, {op.data, op.acl, stat})) return std::nullopt;
  note_child_change(op.path, transaction.zxid());
  return stat;
}

std::optional<Stat> Tree::remove(Nodes::iterator node, Zxid zxid) {
  const std::string& path = node->first;
  if (path == "/" || !node->second.children.empty()) return std::nullopt;
  const Stat stat = node->second.stat;
  if (const auto owner = sessions_.find(stat.ephemeral_owner); owner != sessions_.end()) {
    owner->second.ephemerals.erase(path);
  }
  nodes_.find(parent_of(path))->second.children.erase(std::string(name_of(path)));
  note_child_change(path, zxid);
  digest_ -= digest_of(path, node->second);
  nodes_.erase(node);
  return stat;
}

bool Tree::insert(const std::string& path, Node node) {
  if (!is_valid_path(path) || nodes_.contains(path)) return false;
  if (path != "/") {
    const auto parent = nodes_.find(parent_of(path));
    if (parent == nodes_.end()) return false;
    parent->second.children.emplace(name_of(path));
  }
  if (node.stat.ephemeral_owner != SessionId::none) {
    const auto owner = sessions_.find(node.stat.ephemeral_owner);
    if (owner == sessions_.end()) return false;
    owner->second.ephemerals.insert(path);
  }
  digest_ += digest_of(path, node);
  nodes_.emplace(path, std::move(node));
  return true;
}

bool Tree::open_session(SessionId id, const SessionTerms& terms) {
  digest_ += digest_of(id, terms);
  return id != SessionId::none && sessions_.emplace(id, Session{terms}).second;
}

bool Tree::close_session(SessionId id) {
  const auto session = sessions_.extract(id);
  if (session.empty()) return false;
  digest_ -= digest_of(id, session.mapped().terms);
  return true;
}

void Tree::note_child_change(std::string_view child, Zxid zxid) {
  modify(nodes_.find(parent_of(child)), [&](Node& parent) {
    parent.stat.num_children = static_cast<std::int32_t>(parent.children.size());
    parent.stat.cversion = next_version(parent.stat.cversion);
    parent.stat.pzxid = zxid;
  });
}

template <class Change>
Stat Tree::modify(Nodes::iterator node, Change change) {
  digest_ -= digest_of(node->first, node->second);
  change(node->second);
  digest_ += digest_of(node->first, node->second);
  return node->second.stat;
}

}  // namespace faultline::zookeeper
