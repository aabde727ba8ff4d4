#include <gmock/gmock.h>

#include "tests/support/test_socket.hpp"
#include "tests/support/zookeeper_ensemble.hpp"

namespace faultline::zookeeper {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Ensemble, ElectsAnotherLeaderWithinASecondAndKeepsSessions) {
  TestEnsemble ensemble(3);
  ASSERT_TRUE(ensemble.settle(1s));
  TestClient app(ensemble);
  ASSERT_TRUE(app.create("/mine", "", CreateMode::ephemeral));
  const int old_leader = ensemble.leader();
  ensemble.process(old_leader).kill();
  EXPECT_TRUE(app.node.run_until([&] { return ensemble.leader() != old_leader; }, 1s));
  EXPECT_TRUE(app.set("/mine", "still"));
}

TEST(Ensemble, ANewLeaderGrantsFreshTimeOuts) {
  TestEnsemble ensemble(3);
  TestClient app(ensemble);
  ASSERT_TRUE(app.create("/mine", "", CreateMode::ephemeral));
  for (int id = 1; id <= 3; ++id) ensemble.machine(id).lose_power();
  app.node.run_for(5min);
  ensemble.start_all();
  ASSERT_TRUE(app.becomes(SessionEvent::Type::connected));
  EXPECT_TRUE(app.exists("/mine"));
}

TEST(Ensemble, ALeaderWithoutAQuorumStepsDownAndItsLoneWriteIsTruncated) {
  TestEnsemble ensemble(3);
  ASSERT_TRUE(ensemble.settle());
  const int old_leader = ensemble.leader();
  TestClient stranded(ensemble, old_leader);
  ASSERT_TRUE(stranded.create("/before"));

  auto partition = ensemble.isolate(old_leader);
  EXPECT_EQ(stranded.create("/doomed").error(), Error::connection_loss);
  EXPECT_FALSE(ensemble.serving(old_leader));
  TestClient app(ensemble);
  ASSERT_TRUE(app.create("/kept"));

  partition.heal();
  ASSERT_TRUE(ensemble.settle());
  EXPECT_EQ(ensemble.logged(old_leader, "truncated"), 1);
  ensemble.machine(old_leader).lose_power();
  ensemble.start_all();
  TestClient reader(ensemble, old_leader);
  EXPECT_THAT(*reader.children("/"), ElementsAre("before", "kept", "zookeeper"));
}

TEST(Ensemble, WhatANewLeaderCommitsOnTakingOfficeSurvivesAPowerLoss) {
  TestEnsemble ensemble(3);
  ASSERT_TRUE(ensemble.settle());
  const int leader = ensemble.leader();
  const int witness = ensemble.follower(1);
  const int absent = ensemble.follower(2);
  TestClient app(ensemble, leader);
  ASSERT_TRUE(app.becomes(SessionEvent::Type::connected));
  ensemble.machine(witness).lose_power();
  ensemble.machine(absent).lose_power();
  ASSERT_FALSE(app.create("/inherited", std::string(50'000, 'x')));

  // The leader logged that alone, and is elected again with it.
  const auto slow = ensemble.machine(witness).slow_disk(100ms);
  ensemble.process(witness).start();
  ASSERT_TRUE(app.node.run_until([&] { return ensemble.serving(leader); }));
  ensemble.machine(leader).lose_power();
  ensemble.machine(witness).lose_power();

  ensemble.process(witness).start();
  ensemble.process(absent).start();
  EXPECT_TRUE(TestClient(ensemble, absent).exists("/inherited"));
}

TEST(Ensemble, AFollowerCatchesUpByDiffOrFromFarBehindBySnapshot) {
  TestEnsemble ensemble(3, {.snap_count = 10});
  ASSERT_TRUE(ensemble.settle());
  const int absent = ensemble.follower();
  TestClient app(ensemble, ensemble.leader());
  const auto miss_writes = [&](int count) {
    ensemble.process(absent).kill();
    while (count-- > 0) ASSERT_TRUE(app.create("/n", "", CreateMode::persistent_sequential));
    ensemble.start_all();
    ASSERT_TRUE(ensemble.settle());
  };
  miss_writes(3);
  EXPECT_EQ(ensemble.logged(absent, "installed a snapshot"), 0);
  miss_writes(30);
  EXPECT_EQ(ensemble.logged(absent, "installed a snapshot"), 1);
  EXPECT_EQ(TestClient(ensemble, absent).children("/")->size(), 34U);
}

TEST(Ensemble, ElectsALeaderThatAQuorumCanReach) {
  TestEnsemble ensemble(5);
  // Server 5 would win, but only server 1 hears it.
  const auto partition = ensemble.simulation.partition(
      {&ensemble.machine(5)}, {&ensemble.machine(2), &ensemble.machine(3), &ensemble.machine(4)});
  ensemble.simulation.run_for(1s);
  EXPECT_EQ(ensemble.leader(), 4);
}

TEST(Ensemble, AServerThatLagsRefusesAClientThatHasSeenMore) {
  TestEnsemble ensemble(3);
  ASSERT_TRUE(ensemble.settle());
  const int laggard = ensemble.follower();
  TestClient app(ensemble,
                 {.servers = {ensemble.endpoint(ensemble.leader()), ensemble.endpoint(laggard)}});
  const auto far = [&](int id) {
    return ensemble.simulation.partition({&app.node.machine()}, {&ensemble.machine(id)});
  };
  auto away = far(laggard);
  ASSERT_TRUE(app.create("/a", "old"));
  ASSERT_TRUE(ensemble.settle());
  const auto lag = ensemble.isolate(laggard);
  ASSERT_TRUE(app.set("/a", "new"));

  away.heal();
  ensemble.simulation.reset_connections({&app.node.machine()}, ensemble.simulation.machines());
  ASSERT_TRUE(app.becomes(SessionEvent::Type::disconnected));
  // Being turned away at once, it is back with the leader long before a time-out.
  ASSERT_TRUE(app.becomes(SessionEvent::Type::connected, 1s));
  EXPECT_EQ(app.get("/a")->data, "new");
}

TEST(Storage, OldGenerationsArePurged) {
  TestEnsemble ensemble(1, {.snap_count = 5, .snap_retain_count = 2});
  TestClient app(ensemble);
  for (int write = 0; write < 21; ++write) ASSERT_TRUE(app.set("/", "x"));
  app.node.run_for(1s);
  EXPECT_THAT(ensemble.machine(1).list_files(TestEnsemble::data_dir),
              ElementsAre("log.0000000004", "log.0000000005", "snapshot.0000000004",
                          "snapshot.0000000005"));
}

TEST(Storage, ADiskErrorEndsTheServerWithoutAnAcknowledgement) {
  TestEnsemble ensemble(1);
  TestClient app(ensemble);
  ASSERT_TRUE(app.create("/a"));
  const auto broken = ensemble.machine(1).break_disk();
  EXPECT_EQ(app.create("/b").error(), Error::connection_loss);
  EXPECT_THAT(ensemble.exit_reason(1), HasSubstr("cannot write to /var/lib/zookeeper"));
}

TEST(Storage, ADamagedSnapshotIsRefused) {
  TestEnsemble ensemble(1);
  ASSERT_TRUE(ensemble.settle());
  ensemble.process(1).kill();
  sim::Process& editor = ensemble.machine(1).add_process("editor");
  editor.start();
  auto file =
      editor.runtime().disk().open("/var/lib/zookeeper/snapshot.0000000001", OpenMode::existing);
  ASSERT_FALSE((*file)->truncate((*file)->size() - 1));
  ensemble.start_all();
  ensemble.simulation.run_for(1s);
  EXPECT_THAT(ensemble.exit_reason(1), HasSubstr("snapshot.0000000001: its checksum is wrong"));
}

TEST(FourLetterWords, TellEachServersPartEvenWithoutAQuorum) {
  TestEnsemble ensemble(3);
  ASSERT_TRUE(ensemble.settle());
  SimulatedNode operators(ensemble.simulation, "operator");
  const auto ask = [&](int server, std::string_view word) {
    TestSocket socket(operators.runtime(), TestEnsemble::endpoint(server));
    socket.send(word);
    operators.run_until([&] { return socket.closed.has_value(); });
    return socket.received;
  };
  const int follower = ensemble.follower();
  EXPECT_THAT(ask(ensemble.leader(), "srvr"), HasSubstr("Mode: leader\n"));
  EXPECT_THAT(ask(follower, "srvr"), HasSubstr("Mode: follower\n"));

  const auto cut = ensemble.isolate(follower);
  operators.run_for(30s);
  EXPECT_EQ(ask(follower, "ruok"), "imok");
  EXPECT_EQ(ask(follower, "isro"), "null");
  EXPECT_THAT(ask(follower, "srvr"), HasSubstr("not currently serving"));
}

}  // namespace
}  // namespace faultline::zookeeper
