#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/zookeeper/server/sequencer.hpp"

namespace faultline::zookeeper {
namespace {

/// ZooKeeper at its simplest: one map, changed at once, and copied to undo a multi.
struct Model {
  struct Node {
    std::string data;
    std::int32_t version = 0;
    SessionId owner = SessionId::none;
    int children_ever = 0;
    std::int32_t cversion = 0;
  };

  static std::string parent(const std::string& path) { return path.substr(0, path.rfind('/')); }

  std::int32_t children(const std::string& path) const {
    std::int32_t count = 0;
    for (const auto& [other, node] : nodes) count += other != top && parent(other) == path ? 1 : 0;
    return count;
  }

  Error create(const Op& op, SessionId session) {
    if (!nodes.contains(parent(op.path))) return Error::no_node;
    Node& above = nodes[parent(op.path)];
    std::string path = op.path;
    if (is_sequential(op.mode)) path += fmt::format("{:010}", above.children_ever);
    if (nodes.contains(path)) return Error::node_exists;
    if (above.owner != SessionId::none) return Error::no_children_for_ephemerals;
    ++above.children_ever;
    ++above.cversion;
    nodes[path] = {.data = op.data, .owner = is_ephemeral(op.mode) ? session : SessionId::none};
    return Error::ok;
  }

  Error apply(const Op& op, SessionId session) {
    if (op.creates()) return create(op, session);
    if (!nodes.contains(op.path)) return Error::no_node;
    Node& node = nodes[op.path];
    if (op.version != any_version && op.version != node.version) return Error::bad_version;
    if (op.code == OpCode::set_data) {
      node.data = op.data;
      ++node.version;
    } else if (op.code == OpCode::remove) {
      if (children(op.path) > 0) return Error::not_empty;
      ++nodes[parent(op.path)].cversion;
      nodes.erase(op.path);
    }
    return Error::ok;
  }

  MultiError multi(const std::vector<Op>& ops, SessionId session) {
    Model trial = *this;
    for (std::size_t index = 0; index < ops.size(); ++index) {
      const Error error = trial.apply(ops[index], session);
      if (error != Error::ok) return {error, index};
    }
    *this = trial;
    return {Error::ok, 0};
  }

  void close(SessionId session) {
    for (const auto& [path, node] : std::map(nodes)) {
      if (node.owner == session) apply(Op::remove(path), session);
    }
  }

  static constexpr const char* top = "/zookeeper/quota";
  std::map<std::string, Node> nodes{{top, {}}};
};

/// A leader whose commits trail its proposals by as much as the test likes.
struct LaggingLeader {
  Ruling submit(Submission submission) {
    auto [ruling, transaction] = sequencer.decide(0, std::move(submission), {});
    if (transaction) proposed.push_back(std::move(*transaction));
    return ruling;
  }

  SessionId open() { return submit({.kind = Submission::Kind::open_session}).session; }

  void commit(std::size_t count) {
    for (; count > 0 && !proposed.empty(); --count, proposed.pop_front()) {
      RC_ASSERT(tree.apply(proposed.front()).has_value());
    }
    sequencer.on_committed();
  }

  Tree tree;
  Sequencer sequencer{tree, 1, {}};
  std::deque<Transaction> proposed;
};

int pick(int count) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, count)); }

Op any_op() {
  const std::string path =
      std::string(Model::top) + std::array{"/a", "/b", "/a/a", "/a/b"}[pick(4)];
  const std::string data(pick(3), 'x');
  const std::int32_t version = pick(2) == 0 ? any_version : pick(2);
  switch (pick(6)) {
    case 0: return Op::remove(path, version);
    case 1: return Op::set_data(path, data, version);
    case 2: return Op::check(path, version);
    case 3: return Op::create(path, data);
    default: return Op::create(path, data, CreateMode{pick(4)});
  }
}

void expect_same(const Tree& tree, const Model& model) {
  for (const auto& [path, expected] : model.nodes) {
    const Tree::Node* node = tree.find(path);
    RC_ASSERT(node != nullptr);
    const Stat& stat = node->stat;
    const bool same = node->data == expected.data && stat.version == expected.version &&
                      stat.ephemeral_owner == expected.owner &&
                      stat.cversion == expected.cversion &&
                      stat.num_children == model.children(path) &&
                      std::ssize(node->children) == model.children(path);
    RC_ASSERT(same);
  }
}

RC_GTEST_PROP(Tree, BehavesAsTheModelHoweverFarCommitsTrail, ()) {
  Model model;
  LaggingLeader leader;
  std::array<SessionId, 2> sessions{};
  for (SessionId& session : sessions) session = leader.open();

  for (int steps = *rc::gen::inRange(0, 80); steps > 0; --steps) {
    SessionId& session = sessions[pick(2)];
    if (pick(10) == 0) {
      model.close(session);
      leader.submit({.kind = Submission::Kind::close_session, .session = session});
      session = leader.open();
    }
    std::vector<Op> ops(pick(4) == 0 ? 3 : 1);
    for (Op& op : ops) op = any_op();
    const Ruling ruling = leader.submit({.session = session, .ops = {ops}});
    const bool same = model.multi(ops, session) == MultiError{ruling.error, ruling.refused_step};
    RC_ASSERT(same);
    if (pick(3) == 0) leader.commit(pick(6));
  }
  leader.commit(leader.proposed.size());
  expect_same(leader.tree, model);

  const Tree restored = *Tree::from_image(leader.tree.image());
  expect_same(restored, model);
  RC_ASSERT(restored.digest() == leader.tree.digest());
}

}  // namespace
}  // namespace faultline::zookeeper
