#include <gmock/gmock.h>

#include "tests/support/zookeeper_ensemble.hpp"

namespace faultline::zookeeper {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Session = SessionEvent::Type;
using Change = WatchEvent::Type;

TEST(Znodes, CarryDataAndAStat) {
  TestEnsemble ensemble(1);
  TestClient app(ensemble);
  EXPECT_EQ(*app.create("/a", "one"), "/a");
  const Stat changed = *app.set("/a", "three", 0);
  const NodeData node = *app.get("/a");
  EXPECT_EQ(node.data, "three");
  EXPECT_EQ(node.stat, changed);
  EXPECT_EQ(changed.version, 1);
  EXPECT_EQ(changed.data_length, 5);
  EXPECT_LT(changed.czxid, changed.mzxid);
  EXPECT_THAT(*app.children("/"), ElementsAre("a", "zookeeper"));
  EXPECT_THAT(*app.children("/zookeeper"), ElementsAre("config", "quota"));
}

TEST(Znodes, RefuseWhatZooKeeperRefuses) {
  TestEnsemble ensemble(1);
  TestClient app(ensemble);
  ASSERT_TRUE(app.create("/a"));
  ASSERT_TRUE(app.create("/a/mine", "", CreateMode::ephemeral));
  EXPECT_EQ(app.create("/a").error(), Error::node_exists);
  EXPECT_EQ(app.create("/").error(), Error::node_exists);
  EXPECT_EQ(app.create("/b/c").error(), Error::no_node);
  EXPECT_EQ(app.create("/a/mine/c").error(), Error::no_children_for_ephemerals);
  EXPECT_EQ(app.set("/a", "", 3).error(), Error::bad_version);
  EXPECT_EQ(app.remove("/a"), Error::not_empty);
  EXPECT_EQ(app.remove("/zookeeper/quota"), Error::bad_arguments);
  for (const char* path : {"", "a", "/a/", "/a//b", "/a/..", "/a\n"}) {
    EXPECT_EQ(app.create(path).error(), Error::bad_arguments) << path;
  }
}

TEST(Znodes, SequenceNumbersCountCreationsOnly) {
  TestEnsemble ensemble(1);
  TestClient app(ensemble);
  ASSERT_TRUE(app.create("/queue"));
  EXPECT_EQ(*app.create("/queue/n", "", CreateMode::persistent_sequential), "/queue/n0000000000");
  EXPECT_EQ(app.remove("/queue/n0000000000"), Error::ok);
  EXPECT_EQ(*app.create("/queue/", "", CreateMode::ephemeral_sequential), "/queue/0000000001");
  EXPECT_EQ(app.exists("/queue")->cversion, 3);
}

TEST(Multi, AppliesAllUnderOneZxid) {
  TestEnsemble ensemble(3);
  TestClient app(ensemble);
  const auto results = *app.multi({Op::create("/a", ""), Op::create("/a/b", ""),
                                   Op::set_data("/a", "x", 0), Op::check("/a", 1)});
  EXPECT_EQ(results[1].path, "/a/b");
  EXPECT_EQ(results[2].stat.version, 1);
  EXPECT_EQ(results[2].stat.mzxid, app.exists("/a/b")->czxid);
}

TEST(Multi, AppliesNothingAndNamesTheStepThatFailed) {
  TestEnsemble ensemble(3);
  TestClient app(ensemble);
  const auto refused = app.multi({Op::create("/a", ""), Op::check("/a", 7), Op::remove("/a")});
  EXPECT_EQ(refused.error(), (MultiError{Error::bad_version, 1}));
  EXPECT_EQ(app.exists("/a").error(), Error::no_node);
}

TEST(Requests, ThousandsInFlightTakeEffectInOrder) {
  TestEnsemble ensemble(3);
  ASSERT_TRUE(ensemble.settle());
  TestClient app(ensemble, ensemble.follower());
  ASSERT_TRUE(app.create("/counter"));
  std::vector<std::int32_t> seen;
  std::vector<std::int32_t> expected;
  const auto note = [&](Result<Stat, Error> stat) { seen.push_back(stat->version); };
  for (std::int32_t version = 0; version < 2000; ++version) {
    app.client.set_data("/counter", "", version, note).detach();
    app.client.exists("/counter", Watch::no, note).detach();
    expected.insert(expected.end(), 2, version + 1);
  }
  EXPECT_EQ(app.sync(), Error::ok);
  EXPECT_EQ(seen, expected);
}

TEST(Requests, ThoseInFlightAreLostWithTheConnectionAndLaterOnesWait) {
  TestEnsemble ensemble(1);
  TestClient app(ensemble);
  ASSERT_TRUE(app.becomes(Session::connected));
  auto deaf = ensemble.simulation.partition_one_way({&ensemble.machine(1)}, {&app.node.machine()});
  EXPECT_EQ(app.create("/a").error(), Error::connection_loss);
  deaf.heal();
  EXPECT_EQ(app.create("/a").error(), Error::node_exists);
  EXPECT_THAT(app.session_events,
              ElementsAre(Session::connected, Session::disconnected, Session::connected));
}

TEST(Requests, AnOversizedOneCostsTheConnectionOnly) {
  TestEnsemble ensemble(1);
  TestClient app(ensemble);
  EXPECT_EQ(app.create("/big", std::string(1 << 20, 'x')).error(), Error::connection_loss);
  EXPECT_TRUE(app.create("/big", std::string(1'000'000, 'x')));
}

TEST(Requests, AChrootHidesTheRestOfTheTree) {
  TestEnsemble ensemble(1);
  TestClient outside(ensemble);
  TestClient inside(ensemble, {.chroot = "/kafka"});
  EXPECT_EQ(*inside.create("/"), "/");
  EXPECT_THAT(*inside.children("/", Watch::yes), IsEmpty());
  EXPECT_EQ(*inside.create("/brokers"), "/brokers");
  EXPECT_TRUE(outside.exists("/kafka/brokers"));
  EXPECT_THAT(inside.watch_events, ElementsAre(WatchEvent{Change::children_changed, "/"}));
}

TEST(Watches, FireOnceAndBeforeTheReplyThatShowsTheChange) {
  TestEnsemble ensemble(3);
  TestClient app(ensemble);
  EXPECT_FALSE(app.exists("/a", Watch::yes));
  ASSERT_TRUE(app.create("/a"));
  EXPECT_THAT(std::exchange(app.watch_events, {}), ElementsAre(WatchEvent{Change::created, "/a"}));

  ASSERT_TRUE(app.get("/a", Watch::yes));
  ASSERT_TRUE(app.set("/a", "1"));
  ASSERT_TRUE(app.set("/a", "2"));
  EXPECT_THAT(std::exchange(app.watch_events, {}),
              ElementsAre(WatchEvent{Change::data_changed, "/a"}));

  ASSERT_TRUE(app.get("/a", Watch::yes));
  ASSERT_TRUE(app.children("/a", Watch::yes));
  ASSERT_EQ(app.remove("/a"), Error::ok);
  EXPECT_THAT(app.watch_events, ElementsAre(WatchEvent{Change::deleted, "/a"}));
}

TEST(Watches, OnReconnectingTheMissedOnesFireAndTheRestCarryOver) {
  TestEnsemble ensemble(3);
  TestClient watcher(ensemble, 1);
  TestClient writer(ensemble, 2);
  for (const char* path : {"/changed", "/gone", "/quiet"}) {
    ASSERT_TRUE(watcher.create(path));
    ASSERT_TRUE(watcher.get(path, Watch::yes));
  }
  ASSERT_FALSE(watcher.exists("/new", Watch::yes));
  ASSERT_TRUE(watcher.children("/", Watch::yes));

  ensemble.process(1).kill();
  ASSERT_TRUE(
      writer.multi({Op::set_data("/changed", ""), Op::remove("/gone"), Op::create("/new", "")}));
  ensemble.process(1).start();
  ASSERT_EQ(watcher.sync(), Error::ok);
  EXPECT_THAT(std::exchange(watcher.watch_events, {}),
              ElementsAre(WatchEvent{Change::data_changed, "/changed"},
                          WatchEvent{Change::deleted, "/gone"}, WatchEvent{Change::created, "/new"},
                          WatchEvent{Change::children_changed, "/"}));
  ASSERT_TRUE(watcher.set("/quiet", ""));
  EXPECT_THAT(watcher.watch_events, ElementsAre(WatchEvent{Change::data_changed, "/quiet"}));
}

TEST(Sessions, PingsKeepAnIdleOneAlive) {
  TestEnsemble ensemble(3);
  ASSERT_TRUE(ensemble.settle());
  TestClient app(ensemble, ensemble.follower());
  ASSERT_TRUE(app.becomes(Session::connected));
  const std::uint64_t before = ensemble.simulation.messages();
  app.node.run_for(60s);
  EXPECT_THAT(app.session_events, ElementsAre(Session::connected));
  // A ping and its answer: each second for two followers, and every six for the client.
  EXPECT_LE(ensemble.simulation.messages() - before, 2U * (2 * 60 + 10));
}

TEST(Sessions, OneSurvivesWhileTheMainLoopIsBlocked) {
  TestEnsemble ensemble(1);
  TestClient app(ensemble, {.session_timeout = 4s});
  ASSERT_TRUE(app.create("/alive", "", CreateMode::ephemeral));
  const Duration start = ensemble.simulation.now();
  app.node.execute([&] { app.node.runtime().charge(Work::request, 20'000'000); });
  const auto alive = app.node.await<Result<Stat, Error>>(
      [&](auto done) { return app.client.exists("/alive", Watch::no, std::move(done)); }, 1h);
  EXPECT_TRUE(alive);
  ASSERT_GT(ensemble.simulation.now() - start, 10s) << "the loop was not blocked for long enough";
  EXPECT_THAT(app.session_events, ElementsAre(Session::connected));
}

TEST(Sessions, ASilentOneExpiresAndTakesItsEphemerals) {
  TestEnsemble ensemble(3);
  TestClient owner(ensemble);
  TestClient watcher(ensemble);
  ASSERT_TRUE(owner.create("/lock", "", CreateMode::ephemeral));
  ASSERT_EQ(watcher.sync(), Error::ok);
  EXPECT_EQ(watcher.exists("/lock", Watch::yes)->ephemeral_owner, owner.client.session());

  owner.node.process().pause();
  watcher.node.run_for(17s);
  EXPECT_THAT(watcher.watch_events, IsEmpty());
  watcher.node.run_for(3s);
  EXPECT_THAT(watcher.watch_events, ElementsAre(WatchEvent{Change::deleted, "/lock"}));

  owner.node.process().resume();
  EXPECT_TRUE(owner.becomes(Session::expired));
  EXPECT_EQ(owner.create("/late").error(), Error::session_expired);
}

TEST(Sessions, ClosingRemovesEphemeralsAtOnce) {
  TestEnsemble ensemble(1);
  TestClient owner(ensemble);
  TestClient other(ensemble);
  ASSERT_TRUE(owner.create("/lock", "", CreateMode::ephemeral));
  owner.close();
  EXPECT_EQ(other.exists("/lock").error(), Error::no_node);
  EXPECT_EQ(owner.exists("/").error(), Error::session_expired);
  EXPECT_THAT(owner.session_events, ElementsAre(Session::connected));
}

TEST(Sessions, ClosingGivesUpOnAnEnsembleThatIsDown) {
  TestEnsemble ensemble(1);
  TestClient app(ensemble);
  ASSERT_TRUE(app.becomes(Session::connected));
  ensemble.process(1).kill();
  app.close();
  EXPECT_LT(ensemble.simulation.now(), 19s);
}

TEST(Sessions, TakingOneOverNeedsItsPassword) {
  TestEnsemble ensemble(3);
  TestClient owner(ensemble, 1);
  ASSERT_TRUE(owner.create("/lock", "", CreateMode::ephemeral));

  TestClient stranger(ensemble, {.resume = {.id = owner.credentials.id}});
  EXPECT_TRUE(stranger.becomes(Session::expired));
  EXPECT_TRUE(owner.set("/lock", "still mine"));

  TestClient heir(ensemble, {.resume = owner.credentials});
  heir.close();
  EXPECT_TRUE(owner.becomes(Session::expired, 2s));
}

TEST(Sessions, AConnectionThatOneHasLeftCannotWriteForIt) {
  TestEnsemble ensemble(3);
  TestClient first(ensemble, 1);
  ASSERT_TRUE(first.becomes(Session::connected));
  TestClient second(ensemble, {.servers = {ensemble.endpoint(2)}, .resume = first.credentials});
  ASSERT_TRUE(second.becomes(Session::connected));
  EXPECT_EQ(first.create("/stale").error(), Error::connection_loss);
  EXPECT_EQ(second.exists("/stale").error(), Error::no_node);
}

TEST(Sessions, AClientLearnsThatAWipedEnsembleHasForgottenIt) {
  TestEnsemble ensemble(1);
  TestClient app(ensemble);
  ASSERT_TRUE(app.create("/a"));
  ensemble.machine(1).wipe();
  ensemble.start_all();
  EXPECT_TRUE(app.becomes(Session::expired, 25s));
}

}  // namespace
}  // namespace faultline::zookeeper
