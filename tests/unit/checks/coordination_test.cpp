#include "scenarios/checks/coordination.hpp"

#include <gmock/gmock.h>

namespace faultline::scenario {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::int64_t zxid(std::int64_t epoch, std::int64_t counter) {
  return epoch << 32 | counter;
}

class Coordination : public testing::Test, private Findings {
 protected:
  void commit(std::int32_t server, std::int64_t previous, std::int64_t next,
              std::uint64_t transaction = 7, std::uint64_t tree = 9) {
    check.observe(event::ZooKeeperCommitted{server, next, previous, transaction, tree});
  }

  /// Commits the first write of epoch 1 on server 1, and acknowledges it.
  void acknowledge_a_write() {
    commit(1, 0, zxid(1, 1));
    check.observe(event::ZooKeeperWriteAcknowledged{1, zxid(1, 1)});
  }

  void change_session(std::int64_t at, bool open) {
    check.observe(event::ZooKeeperSessionChanged{1, at, session, open});
    commit(1, at - 1, at);
  }

  void write(std::int32_t server, std::int64_t at, std::string_view path, std::string_view data,
             std::int64_t owner = 0) {
    check.observe(event::ZooKeeperNodeWritten{server, at, path, data, owner});
    commit(server, at - 1, at);
  }

  static constexpr std::int64_t session = 42;
  std::optional<Excuse> disks_lost;
  CoordinationCheck check{disks_lost, *this};
  std::vector<std::string_view> clauses;
  std::vector<std::optional<Excuse>> excuses;

 private:
  void report(Finding finding) override {
    clauses.push_back(finding.clause);
    excuses.push_back(finding.excuse);
  }
};

TEST_F(Coordination, ServersMayLagReplayAndRestore) {
  acknowledge_a_write();
  commit(1, zxid(1, 1), zxid(2, 1));
  commit(2, 0, zxid(1, 1));
  check.observe(event::ZooKeeperRestored{1, 0, 1});
  commit(1, 0, zxid(1, 1));
  check.observe(event::ZooKeeperRestored{3, zxid(2, 1), 9});
  EXPECT_THAT(clauses, IsEmpty());
}

TEST_F(Coordination, TwoTransactionsUnderOneZxidAreAFork) {
  commit(1, 0, zxid(1, 1), 7);
  commit(2, 0, zxid(1, 1), 8);
  EXPECT_THAT(clauses, ElementsAre("one history"));
  EXPECT_THAT(excuses, ElementsAre(std::nullopt));
}

TEST_F(Coordination, SkippingATransactionIsAFork) {
  commit(1, 0, zxid(1, 1));
  commit(1, zxid(1, 1), zxid(1, 2));
  commit(2, 0, zxid(1, 2));
  EXPECT_THAT(clauses, ElementsAre("one history"));
}

TEST_F(Coordination, OneHistoryHasToGiveOneTree) {
  commit(1, 0, zxid(1, 1), 7, 9);
  commit(2, 0, zxid(1, 1), 7, 10);
  EXPECT_THAT(clauses, ElementsAre("trees agree"));
}

TEST_F(Coordination, ASnapshotHasToHoldACommittedTree) {
  commit(1, 0, zxid(1, 1), 7, 9);
  check.observe(event::ZooKeeperRestored{2, zxid(1, 1), 10});
  EXPECT_THAT(clauses, ElementsAre("trees agree"));
}

TEST_F(Coordination, ALeaderWithoutAnAcknowledgedWriteHasLostIt) {
  acknowledge_a_write();
  check.observe(event::ZooKeeperLeaderElected{2, 2, 0});
  commit(2, 0, zxid(2, 1));
  EXPECT_THAT(clauses, ElementsAre("no write lost"));
}

TEST_F(Coordination, ALeaderThatReportsLateHasLostNothing) {
  commit(1, 0, zxid(3, 1));
  check.observe(event::ZooKeeperWriteAcknowledged{1, zxid(3, 1)});
  check.observe(event::ZooKeeperLeaderElected{2, 2, 0});
  EXPECT_THAT(clauses, IsEmpty());
}

TEST_F(Coordination, AWriteIsCommittedBeforeItIsAcknowledged) {
  check.observe(event::ZooKeeperWriteAcknowledged{1, zxid(1, 1)});
  EXPECT_THAT(clauses, ElementsAre("no write lost"));
}

TEST_F(Coordination, AWipeExcusesTheLossThatFollowsIt) {
  acknowledge_a_write();
  disks_lost = Excuse{"zookeeper-1 was wiped"};
  check.observe(event::ZooKeeperLeaderElected{1, 1, 0});
  commit(1, 0, zxid(1, 1), 8);
  EXPECT_THAT(clauses, ElementsAre("no write lost"));
  EXPECT_THAT(excuses, ElementsAre(disks_lost));
}

TEST_F(Coordination, AnEphemeralMayGoWithItsSession) {
  change_session(1, true);
  write(1, 2, "/controller", "", session);
  check.observe(event::ZooKeeperNodeDeleted{1, 3, "/controller"});
  change_session(3, false);
  EXPECT_THAT(clauses, IsEmpty());
}

TEST_F(Coordination, AnEphemeralMustNotOutliveItsSession) {
  change_session(1, true);
  write(1, 2, "/controller", "", session);
  change_session(3, false);
  EXPECT_THAT(clauses, ElementsAre("ephemerals"));
}

TEST_F(Coordination, AClosedSessionCannotOwnAnEphemeral) {
  change_session(1, true);
  change_session(2, false);
  write(1, 3, "/controller", "", session);
  EXPECT_THAT(clauses, ElementsAre("ephemerals"));
}

TEST_F(Coordination, TheControllerEpochMustNotFall) {
  write(1, 1, "/kafka/controller_epoch", "9");
  write(1, 2, "/kafka/controller_epoch", "10");
  write(2, 1, "/kafka/controller_epoch", "9");
  EXPECT_THAT(clauses, IsEmpty()) << "a server that lags only repeats an old write";
  write(1, 3, "/kafka/controller_epoch", "9");
  EXPECT_THAT(clauses, ElementsAre("controller epoch"));
}

TEST_F(Coordination, ADeposedControllerMustNotWriteAPartitionsState) {
  const std::string_view state = "/brokers/topics/orders/partitions/0/state";
  write(1, 1, "/controller_epoch", "2");
  write(1, 2, state, R"({"controller_epoch":2,"leader":1})");
  write(1, 3, "/controller_epoch", "3");
  EXPECT_THAT(clauses, IsEmpty());
  write(1, 4, state, R"({"controller_epoch":2,"leader":3})");
  EXPECT_THAT(clauses, ElementsAre("controller epoch"));
}

}  // namespace
}  // namespace faultline::scenario
