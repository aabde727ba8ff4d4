#include <gmock/gmock.h>

#include "tests/support/zookeeper_ensemble.hpp"

namespace faultline::zookeeper {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Session = SessionEvent::Type;
using Change = WatchEvent::Type;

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
