#pragma once

#include <map>
#include <set>

#include "scenarios/checks/check.hpp"

namespace faultline::scenario {

/// ZooKeeper servers commit one history, their trees agree, and they lose no acknowledged write.
/// Ephemeral znodes go with their session, and controller epochs never fall.
class CoordinationCheck final : public Check {
 public:
  /// `disks_lost` is read at each finding. It is set once a ZooKeeper server has been wiped, which
  /// is the only excuse there is.
  CoordinationCheck(const std::optional<Excuse>& disks_lost, Findings& findings)
      : disks_lost_(disks_lost), findings_(findings) {}

  void observe(const Event& event) override;

 private:
  /// A transaction, as the first server to commit it saw it.
  struct Commit {
    std::int32_t server;
    std::uint64_t transaction_digest;
    std::uint64_t tree_digest;
    bool acknowledged = false;
  };

  void on_commit(const event::ZooKeeperCommitted& commit);
  void on_fork(const event::ZooKeeperCommitted& commit);
  void on_restore(const event::ZooKeeperRestored& restored);
  void on_election(const event::ZooKeeperLeaderElected& leader);
  void on_acknowledgement(const event::ZooKeeperWriteAcknowledged& write);
  void on_session(const event::ZooKeeperSessionChanged& change);
  void on_write(const event::ZooKeeperNodeWritten& node);
  void on_controller_epoch(std::string_view path, std::int64_t epoch);

  std::int64_t head() const { return history_.empty() ? 0 : history_.rbegin()->first; }
  std::optional<std::int64_t> first_acknowledged_after(std::int64_t zxid) const;
  void report(std::string_view clause, std::string message);

  const std::optional<Excuse>& disks_lost_;
  Findings& findings_;
  std::map<std::int64_t, Commit> history_;
  /// Once there is no one history, all that follows is a consequence.
  bool broken_ = false;

  // As of head().
  std::set<std::int64_t> sessions_;
  std::map<std::string, std::int64_t> ephemeral_owners_;
  std::int64_t controller_epoch_ = 0;
};

}  // namespace faultline::scenario
