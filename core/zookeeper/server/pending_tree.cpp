#include "core/zookeeper/server/pending_tree.hpp"

#include <algorithm>

#include "core/zookeeper/server/path.hpp"

namespace faultline::zookeeper {
namespace {

bool version_matches(std::int32_t expected, std::int32_t actual) {
  return expected == any_version || expected == actual;
}

Error advance_version(std::int32_t expected, std::int32_t& actual) {
  if (!version_matches(expected, actual)) return Error::bad_version;
  actual = next_version(actual);
  return Error::ok;
}

bool is_built_in(std::string_view path) {
  return std::find(built_in_paths.begin(), built_in_paths.end(), path) != built_in_paths.end();
}

/// All that a creation or removal asks of a path before it looks for the parent.
bool names_a_parent(std::string_view path) {
  return path.find('/') != std::string_view::npos && path.find('\0') == std::string_view::npos;
}

bool is_valid_acl(const std::vector<Acl>& acl) {
  constexpr std::array<std::string_view, 5> schemes{"auth", "digest", "ip", "sasl", "x509"};
  const auto names_someone = [&](const Acl& entry) {
    if (entry.scheme == "world") return entry.id == "anyone";
    return std::find(schemes.begin(), schemes.end(), entry.scheme) != schemes.end();
  };
  return !acl.empty() && std::all_of(acl.begin(), acl.end(), names_someone);
}

}  // namespace

Result<std::vector<Op>, MultiError> PendingTree::prepare(std::vector<Op> ops, SessionId session,
                                                         Zxid zxid) {
  Outlines draft;
  for (std::size_t index = 0; index < ops.size(); ++index) {
    const Error error = prepare(ops[index], session, draft);
    if (error != Error::ok) return MultiError{error, index};
  }
  for (auto& [path, node] : draft) {
    node.changed = zxid;
    pending_[path] = node;
    changes_.emplace_back(zxid, path);
  }
  return ops;
}

Error PendingTree::prepare(Op& op, SessionId session, Outlines& draft) const {
  if (op.creates()) return prepare_create(op, session, draft);
  const bool well_formed =
      op.code == OpCode::remove ? names_a_parent(op.path) : is_valid_path(op.path);
  if (!well_formed) return Error::bad_arguments;
  if (op.code == OpCode::set_acl && !is_valid_acl(op.acl)) return Error::invalid_acl;
  Outline& node = outline(op.path, draft);
  if (!node.exists) return Error::no_node;
  switch (op.code) {
    case OpCode::check:
      return version_matches(op.version, node.version) ? Error::ok : Error::bad_version;
    case OpCode::set_data: return advance_version(op.version, node.version);
    case OpCode::set_acl: return advance_version(op.version, node.aversion);
    case OpCode::remove:
      if (is_built_in(op.path)) return Error::bad_arguments;
      if (!version_matches(op.version, node.version)) return Error::bad_version;
      if (node.children > 0) return Error::not_empty;
      node = {};
      --outline(parent_of(op.path), draft).children;
      return Error::ok;
    default: return Error::unimplemented;
  }
}

Error PendingTree::prepare_create(Op& op, SessionId session, Outlines& draft) const {
  if (op.mode < CreateMode::persistent || op.mode > CreateMode::ephemeral_sequential ||
      !names_a_parent(op.path)) {
    return Error::bad_arguments;
  }
  if (!is_valid_acl(op.acl)) return Error::invalid_acl;
  Outline& parent = outline(parent_of(op.path), draft);
  if (!parent.exists) return Error::no_node;
  if (is_sequential(op.mode)) op.path += fmt::format("{:010}", parent.children_ever);
  if (!is_valid_path(op.path)) return Error::bad_arguments;
  Outline& node = outline(op.path, draft);
  if (node.exists) return Error::node_exists;
  if (parent.owner != SessionId::none) return Error::no_children_for_ephemerals;
  node = {.exists = true, .owner = is_ephemeral(op.mode) ? session : SessionId::none};
  ++parent.children;
  ++parent.children_ever;
  return Error::ok;
}

PendingTree::Outline& PendingTree::outline(std::string_view path, Outlines& draft) const {
  const auto [entry, is_new] = draft.try_emplace(std::string(path));
  if (!is_new) return entry->second;
  if (const auto pending = pending_.find(path); pending != pending_.end()) {
    entry->second = pending->second;
  } else if (const Tree::Node* node = committed_.find(path)) {
    const Stat& stat = node->stat;
    // cversion counts creations and removals, and the children that are left are their difference.
    const std::int64_t changes = static_cast<std::uint32_t>(stat.cversion);
    entry->second = {.exists = true,
                     .version = stat.version,
                     .aversion = stat.aversion,
                     .children = stat.num_children,
                     .children_ever = (changes + stat.num_children) / 2,
                     .owner = stat.ephemeral_owner};
  }
  return entry->second;
}

std::set<std::string, std::less<>> PendingTree::ephemerals_of(SessionId session) const {
  std::set<std::string, std::less<>> paths;
  if (const Tree::Session* committed = committed_.find(session)) paths = committed->ephemerals;
  for (const auto& [path, node] : pending_) {
    if (node.owner == session) {
      paths.insert(path);
    } else {
      paths.erase(path);
    }
  }
  return paths;
}

void PendingTree::trim() {
  const Zxid committed = committed_.position().zxid;
  for (; !changes_.empty() && changes_.front().first <= committed; changes_.pop_front()) {
    const auto& [zxid, path] = changes_.front();
    const auto node = pending_.find(path);
    if (node->second.changed == zxid) pending_.erase(node);
  }
}

}  // namespace faultline::zookeeper
