#pragma once

#include <functional>

#include "core/settings/zookeeper_settings.hpp"
#include "core/zookeeper/server/election.hpp"
#include "core/zookeeper/server/history.hpp"
#include "core/zookeeper/server/storage.hpp"
#include "core/zookeeper/server/tree.hpp"

namespace faultline::zookeeper {

/// What a server keeps from one role to the next: the tree, the history that leads up to it and
/// beyond, and the epochs, all backed by the disk.
class Database {
 public:
  using OnApplied = std::function<void(const Transaction&, const std::vector<OpResult>&)>;

  Database(Runtime& runtime, const ZooKeeperSettings& settings);

  /// Takes the tree from the snapshot. The log stays uncommitted until a leader says how much of it
  /// is. Gives what is wrong, if anything is.
  std::optional<std::string> recover();

  const Tree& tree() const { return tree_; }
  const History& history() const { return history_; }

  /// These three tell what is on disk, so they follow a write only once it is durable.
  Epochs epochs() const { return storage_.durable().epochs; }
  Zxid last_durable() const { return storage_.durable().last; }
  Standing standing() const { return {epochs().current, last_durable()}; }
  Handle when_durable(Callback<> done) { return storage_.when_durable(std::move(done)); }

  void accept_epoch(std::uint32_t epoch);
  /// Makes the accepted epoch the current one. No crash keeps this and loses an earlier write.
  void enter_accepted_epoch();

  /// As in History. What they refuse changes nothing.
  [[nodiscard]] bool append(Transaction transaction);
  [[nodiscard]] bool truncate(Position keep);
  /// Replaces tree and history with a leader's snapshot, unless that is malformed.
  [[nodiscard]] bool install(const Payload& image);

  /// Applies the history up to `limit`, one transaction at a time.
  void commit(Zxid limit, const OnApplied& on_applied);

 private:
  bool load(const Payload& image);
  /// Carries out a record in memory.
  bool play(LogRecord record);
  void write(const LogRecord& record);
  void take_snapshot();
  void report(const Transaction& transaction, const std::vector<OpResult>& results, Zxid previous);
  void report_restored();

  Runtime& runtime_;
  const ZooKeeperSettings& settings_;
  Storage storage_;
  Tree tree_;
  History history_;
  Epochs written_epochs_;
  std::int32_t commits_since_snapshot_ = 0;
};

}  // namespace faultline::zookeeper
