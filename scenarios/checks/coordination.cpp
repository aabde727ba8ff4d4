#include "scenarios/checks/coordination.hpp"

#include <charconv>

namespace faultline::scenario {
namespace {

constexpr std::int64_t epoch_of_zxid(std::int64_t zxid) { return zxid >> 32; }

/// /controller_epoch holds one, and a partition's state names the one that wrote it.
std::optional<std::int64_t> controller_epoch_in(const event::ZooKeeperNodeWritten& node) {
  constexpr std::string_view key = R"("controller_epoch":)";
  std::string_view digits = node.data;
  if (!node.path.ends_with("/controller_epoch")) {
    const std::size_t found = digits.find(key);
    if (!node.path.ends_with("/state") || found == std::string_view::npos) return std::nullopt;
    digits.remove_prefix(found + key.size());
  }
  std::int64_t epoch = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), epoch);
  return epoch;
}

}  // namespace

void CoordinationCheck::observe(const Event& event) {
  if (broken_) return;
  // Every server reports every change. Only the first report lies beyond the head.
  event.match([&](const event::ZooKeeperCommitted& commit) { on_commit(commit); },
              [&](const event::ZooKeeperRestored& restored) { on_restore(restored); },
              [&](const event::ZooKeeperLeaderElected& leader) { on_election(leader); },
              [&](const event::ZooKeeperWriteAcknowledged& write) { on_acknowledgement(write); },
              [&](const event::ZooKeeperSessionChanged& change) {
                if (change.zxid > head()) on_session(change);
              },
              [&](const event::ZooKeeperNodeWritten& node) {
                if (node.zxid > head()) on_write(node);
              },
              [&](const event::ZooKeeperNodeDeleted& node) {
                if (node.zxid > head()) ephemeral_owners_.erase(std::string(node.path));
              });
}

void CoordinationCheck::on_commit(const event::ZooKeeperCommitted& commit) {
  if (commit.previous_zxid == head() && commit.zxid > head()) {
    history_[commit.zxid] = {commit.server, commit.transaction_digest, commit.tree_digest};
    return;
  }
  const auto expected = history_.upper_bound(commit.previous_zxid);
  if (expected == history_.end() || expected->first != commit.zxid ||
      expected->second.transaction_digest != commit.transaction_digest) {
    return on_fork(commit);
  }
  if (expected->second.tree_digest != commit.tree_digest) {
    broken_ = true;
    report("trees agree",
           fmt::format("zookeeper-{} and zookeeper-{} have different trees after zxid {:#x}",
                       expected->second.server, commit.server, commit.zxid));
  }
}

void CoordinationCheck::on_fork(const event::ZooKeeperCommitted& commit) {
  broken_ = true;
  const std::string fork =
      fmt::format("after zxid {:#x}, zookeeper-{} committed a transaction {:#x} of its own",
                  commit.previous_zxid, commit.server, commit.zxid);
  if (const auto lost = first_acknowledged_after(commit.previous_zxid)) {
    return report("no write lost",
                  fmt::format("the acknowledged ZooKeeper write {:#x} is lost: {}", *lost, fork));
  }
  report("one history", "ZooKeeper servers disagree: " + fork);
}

void CoordinationCheck::on_restore(const event::ZooKeeperRestored& restored) {
  if (restored.zxid == 0) return;
  const auto commit = history_.find(restored.zxid);
  if (commit != history_.end() && commit->second.tree_digest == restored.tree_digest) return;
  broken_ = true;
  report("trees agree",
         fmt::format("zookeeper-{} restored a tree that no server had committed, at zxid {:#x}",
                     restored.server, restored.zxid));
}

void CoordinationCheck::on_election(const event::ZooKeeperLeaderElected& leader) {
  // A leader that was paused can report late, after later epochs have written.
  const auto lost = first_acknowledged_after(leader.last_zxid);
  if (!lost || epoch_of_zxid(*lost) >= leader.epoch) return;
  broken_ = true;
  report("no write lost", fmt::format("the acknowledged ZooKeeper write {:#x} is lost: "
                                      "zookeeper-{} leads epoch {} from zxid {:#x}",
                                      *lost, leader.server, leader.epoch, leader.last_zxid));
}

void CoordinationCheck::on_acknowledgement(const event::ZooKeeperWriteAcknowledged& write) {
  if (const auto commit = history_.find(write.zxid); commit != history_.end()) {
    commit->second.acknowledged = true;
    return;
  }
  report("no write lost", fmt::format("zookeeper-{} acknowledged zxid {:#x} without committing it",
                                      write.server, write.zxid));
}

void CoordinationCheck::on_session(const event::ZooKeeperSessionChanged& change) {
  if (change.open) {
    sessions_.insert(change.session);
    return;
  }
  sessions_.erase(change.session);
  for (const auto& [path, owner] : ephemeral_owners_) {
    if (owner != change.session) continue;
    report("ephemerals", fmt::format("the ephemeral znode {} outlived session {:#x}", path, owner));
  }
}

void CoordinationCheck::on_write(const event::ZooKeeperNodeWritten& node) {
  if (const auto epoch = controller_epoch_in(node)) on_controller_epoch(node.path, *epoch);
  if (node.owner == 0) return;
  ephemeral_owners_[std::string(node.path)] = node.owner;
  if (!sessions_.contains(node.owner)) {
    report("ephemerals",
           fmt::format("the ephemeral znode {} belongs to session {:#x}, which is over", node.path,
                       node.owner));
  }
}

void CoordinationCheck::on_controller_epoch(std::string_view path, std::int64_t epoch) {
  if (epoch < controller_epoch_) {
    report("controller epoch",
           fmt::format("the controller epoch in ZooKeeper fell from {} to {}, in {}",
                       controller_epoch_, epoch, path));
  }
  controller_epoch_ = epoch;
}

std::optional<std::int64_t> CoordinationCheck::first_acknowledged_after(std::int64_t zxid) const {
  for (auto commit = history_.upper_bound(zxid); commit != history_.end(); ++commit) {
    if (commit->second.acknowledged) return commit->first;
  }
  return std::nullopt;
}

void CoordinationCheck::report(std::string_view clause, std::string message) {
  findings_.report({.check = CheckName::coordination,
                    .clause = clause,
                    .message = std::move(message),
                    .excuse = disks_lost_});
}

}  // namespace faultline::scenario
