#include "tests/scenario/zookeeper_servers/servers.hpp"

namespace faultline::zookeeper {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Session = SessionEvent::Type;
using Change = WatchEvent::Type;

/// A way to a server that a test can cut and mend.
class Relay {
 public:
  Relay(Runtime& runtime, const Endpoint& server)
      : listener_(*runtime.network().listen({"127.0.0.1"}, [this, &runtime, server](auto client) {
          if (cut_) return;
          near_.connection = std::move(client);
          far_.connection = runtime.network().connect(server);
          near_.connection->start(near_);
          far_.connection->start(far_);
        })) {}

  Endpoint endpoint() const { return {"127.0.0.1", listener_->port()}; }
  void cut() {
    cut_ = true;
    near_.on_closed({});
  }
  void mend() { cut_ = false; }

 private:
  struct End : Connection::Receiver {
    explicit End(End* opposite) : other(opposite) {}
    void on_data(Payload data) override { other->connection->send(std::move(data)); }
    void on_closed(std::error_code /*error*/) override {
      other->connection.reset();
      connection.reset();
    }
    End* other;
    std::unique_ptr<Connection> connection;
  };

  bool cut_ = false;
  End near_{&far_};
  End far_{&near_};
  std::unique_ptr<Listener> listener_;
};

ON_BOTH_SERVERS(Znodes);

TEST_P(Znodes, CarryDataAndAStat) {
  const auto app = connect();
  EXPECT_EQ(*app->create("/a", "one"), "/a");
  const Stat changed = *app->set("/a", "three", 0);
  const NodeData node = *app->get("/a");
  EXPECT_EQ(node.data, "three");
  EXPECT_EQ(node.stat, changed);
  EXPECT_EQ(changed.version, 1);
  EXPECT_EQ(changed.data_length, 5);
  EXPECT_LT(changed.czxid, changed.mzxid);
  EXPECT_EQ(changed.pzxid, changed.czxid);
  EXPECT_LT(std::chrono::abs(changed.ctime - world.runtime().clock().wall_time()), 1min);

  const Stat parent = *app->exists("/");
  EXPECT_EQ(parent.num_children, 1);
  EXPECT_EQ(parent.pzxid, changed.czxid);
  EXPECT_EQ(parent.mzxid, parent.czxid);
  EXPECT_THAT(*connect({.chroot = "/"})->children("/zookeeper"), ElementsAre("config", "quota"));
}

TEST_P(Znodes, RefuseWhatCannotBe) {
  const auto app = connect();
  ASSERT_TRUE(app->create("/a"));
  ASSERT_TRUE(app->create("/a/mine", "", CreateMode::ephemeral));
  EXPECT_EQ(app->create("/a").error(), Error::node_exists);
  EXPECT_EQ(app->create("/b/c").error(), Error::no_node);
  EXPECT_EQ(app->create("/a/mine/c").error(), Error::no_children_for_ephemerals);
  EXPECT_EQ(app->set("/a", "", 3).error(), Error::bad_version);
  EXPECT_EQ(app->set("/b", "").error(), Error::no_node);
  EXPECT_EQ(app->get("/b").error(), Error::no_node);
  EXPECT_EQ(app->children("/b").error(), Error::no_node);
  EXPECT_EQ(app->remove("/b"), Error::no_node);
  EXPECT_EQ(app->remove("/a", 3), Error::bad_version);
  EXPECT_EQ(app->remove("/a"), Error::not_empty);
}

TEST_P(Znodes, RefuseBadPathsAndKeepTheBuiltInOnes) {
  const auto app = connect({.chroot = "/"});
  EXPECT_EQ(app->create("/").error(), Error::node_exists);
  for (const char* path : {"/", "/zookeeper", "/zookeeper/quota"}) {
    EXPECT_EQ(app->remove(path), Error::bad_arguments) << path;
  }
  for (const char* path : {"/zookeeper/", "/zookeeper/..", "/a\n", "/a\u0085", "/a\ue000",
                           "/a\U0001f600", "/a\xff", "/a\xc3"}) {
    EXPECT_EQ(app->create(path).error(), Error::bad_arguments) << path;
    EXPECT_EQ(app->set(path, "").error(), Error::bad_arguments) << path;
    EXPECT_EQ(app->get(path).error(), Error::no_node) << path;
    EXPECT_EQ(app->remove(path), Error::no_node) << path;
  }
  for (const char* path : {"", "a"}) {
    EXPECT_EQ(app->create(path).error(), Error::bad_arguments) << path;
    EXPECT_EQ(app->remove(path), Error::bad_arguments) << path;
  }
  for (const char* path : {"a/b", "/zookeeper//b", "/missing/a\n"}) {
    EXPECT_EQ(app->create(path).error(), Error::no_node) << path;
  }
  EXPECT_TRUE(app->create(root + "/café €"));
}

TEST_P(Znodes, SequenceNumbersCountCreationsOnly) {
  const auto app = connect();
  ASSERT_TRUE(app->create("/queue"));
  EXPECT_EQ(*app->create("/queue/n", "", CreateMode::persistent_sequential), "/queue/n0000000000");
  EXPECT_EQ(app->remove("/queue/n0000000000"), Error::ok);
  EXPECT_EQ(*app->create("/queue/", "", CreateMode::ephemeral_sequential), "/queue/0000000001");
  EXPECT_EQ(app->exists("/queue")->cversion, 3);
}

ON_BOTH_SERVERS(Requests);

TEST_P(Requests, AMultiAppliesAllUnderOneZxid) {
  const auto app = connect();
  const auto results =
      *app->multi({Op::create("/a", ""), Op::create("/a/b", ""), Op::set_data("/a", "x", 0),
                   Op::check("/a", 1), Op::create("/c", ""), Op::remove("/c", 0)});
  EXPECT_EQ(results[1].path, "/a/b");
  EXPECT_EQ(results[2].stat.version, 1);
  EXPECT_EQ(results[2].stat.mzxid, app->exists("/a/b")->czxid);
  EXPECT_THAT(*app->children("/"), ElementsAre("a"));
  EXPECT_THAT(*app->multi({}), IsEmpty());
}

TEST_P(Requests, AMultiAppliesNothingAndNamesTheStepThatFailed) {
  const auto app = connect();
  const auto refused = app->multi({Op::create("/a", ""), Op::check("/a", 7), Op::remove("/a")});
  EXPECT_EQ(refused.error(), (MultiError{Error::bad_version, 1}));
  EXPECT_EQ(app->multi({Op::check("/a", any_version)}).error(), (MultiError{Error::no_node, 0}));
}

TEST_P(Requests, HundredsInFlightTakeEffectInOrder) {
  const auto app = connect();
  std::vector<std::int32_t> seen;
  std::vector<std::int32_t> expected;
  const auto note = [&](Result<Stat, Error> stat) { seen.push_back(stat->version); };
  for (std::int32_t version = 0; version < 200; ++version) {
    app->client.set_data("/", "", version, note).detach();
    app->client.exists("/", Watch::no, note).detach();
    expected.insert(expected.end(), 2, version + 1);
  }
  EXPECT_EQ(app->sync(), Error::ok);
  EXPECT_EQ(seen, expected);
}

TEST_P(Requests, AnOversizedOneCostsTheConnectionOnly) {
  const auto app = connect();
  EXPECT_EQ(app->create("/big", std::string(1 << 20, 'x')).error(), Error::connection_loss);
  EXPECT_TRUE(app->create("/big", std::string(1'000'000, 'x')));
  EXPECT_EQ(app->get("/big")->data.size(), 1'000'000U);
}

TEST_P(Requests, AChrootHidesTheRestOfTheTree) {
  const auto outside = connect();
  const auto inside = connect({.chroot = root + "/kafka"});
  EXPECT_EQ(*inside->create("/"), "/");
  EXPECT_THAT(*inside->children("/", Watch::yes), IsEmpty());
  EXPECT_EQ(*inside->create("/brokers"), "/brokers");
  EXPECT_TRUE(outside->exists("/kafka/brokers"));
  EXPECT_THAT(inside->watch_events, ElementsAre(WatchEvent{Change::children_changed, "/"}));
}

ON_BOTH_SERVERS(Watches);

TEST_P(Watches, FireOnceAndBeforeTheReplyThatShowsTheChange) {
  const auto app = connect();
  EXPECT_FALSE(app->exists("/a", Watch::yes));
  ASSERT_TRUE(app->create("/a"));
  EXPECT_THAT(std::exchange(app->watch_events, {}), ElementsAre(WatchEvent{Change::created, "/a"}));

  ASSERT_TRUE(app->get("/a", Watch::yes));
  ASSERT_TRUE(app->set("/a", "1"));
  ASSERT_TRUE(app->set("/a", "2"));
  EXPECT_THAT(std::exchange(app->watch_events, {}),
              ElementsAre(WatchEvent{Change::data_changed, "/a"}));

  ASSERT_TRUE(app->get("/a", Watch::yes));
  ASSERT_TRUE(app->children("/a", Watch::yes));
  ASSERT_TRUE(app->children("/", Watch::yes));
  ASSERT_EQ(app->remove("/a"), Error::ok);
  EXPECT_THAT(app->watch_events, ElementsAre(WatchEvent{Change::deleted, "/a"},
                                             WatchEvent{Change::children_changed, "/"}));
}

TEST_P(Watches, StayQuietForAFailedReadOrARefusedWrite) {
  const auto app = connect();
  EXPECT_FALSE(app->get("/a", Watch::yes));
  ASSERT_TRUE(app->get("/", Watch::yes));
  ASSERT_TRUE(app->create("/a"));
  ASSERT_FALSE(app->multi({Op::set_data("/", "x"), Op::check("/a", 7)}));
  EXPECT_THAT(app->watch_events, IsEmpty());
}

TEST_P(Watches, OnReconnectingTheMissedOnesFireAndTheRestCarryOver) {
  Relay relay(world.runtime(), server);
  const auto watcher = connect({.servers = {relay.endpoint()}});
  for (const char* path : {"/changed", "/gone", "/quiet"}) {
    ASSERT_TRUE(watcher->create(path));
    ASSERT_TRUE(watcher->get(path, Watch::yes));
  }
  ASSERT_FALSE(watcher->exists("/new", Watch::yes));
  ASSERT_TRUE(watcher->children("/", Watch::yes));

  relay.cut();
  ASSERT_TRUE(watcher->becomes(Session::disconnected));
  ASSERT_TRUE(connect()->multi(
      {Op::set_data("/changed", ""), Op::remove("/gone"), Op::create("/new", "")}));
  relay.mend();
  ASSERT_EQ(watcher->sync(), Error::ok);
  EXPECT_THAT(std::exchange(watcher->watch_events, {}),
              ElementsAre(WatchEvent{Change::data_changed, "/changed"},
                          WatchEvent{Change::deleted, "/gone"}, WatchEvent{Change::created, "/new"},
                          WatchEvent{Change::children_changed, "/"}));
  ASSERT_TRUE(watcher->set("/quiet", ""));
  EXPECT_THAT(watcher->watch_events, ElementsAre(WatchEvent{Change::data_changed, "/quiet"}));
}

ON_BOTH_SERVERS(Sessions);

TEST_P(Sessions, ClosingRemovesEphemeralsAtOnce) {
  const auto owner = connect();
  ASSERT_TRUE(owner->create("/lock", "", CreateMode::ephemeral));
  owner->close();
  EXPECT_EQ(connect()->exists("/lock").error(), Error::no_node);
  EXPECT_EQ(owner->exists("/").error(), Error::session_expired);
  EXPECT_THAT(owner->session_events, ElementsAre(Session::connected));
}

TEST_P(Sessions, OneThatIsCutOffExpiresWhileAnIdleOneLivesOnPings) {
  Relay relay(world.runtime(), server);
  const auto watcher = connect({.session_timeout = min_session_timeout});
  const auto owner =
      connect({.servers = {relay.endpoint()}, .session_timeout = min_session_timeout});
  ASSERT_TRUE(owner->create("/lock", "", CreateMode::ephemeral));
  EXPECT_EQ(watcher->exists("/lock", Watch::yes)->ephemeral_owner, owner->client.session());

  relay.cut();
  ASSERT_TRUE(world.run_until([&] { return !watcher->watch_events.empty(); }));
  EXPECT_THAT(watcher->watch_events, ElementsAre(WatchEvent{Change::deleted, "/lock"}));
  relay.mend();
  EXPECT_TRUE(owner->becomes(Session::expired));
  EXPECT_TRUE(watcher->exists("/"));
}

TEST_P(Sessions, OneCanBeTakenOverWithItsPasswordAndNotWithout) {
  auto owner = connect();
  ASSERT_TRUE(owner->create("/lock", "", CreateMode::ephemeral));
  const Credentials credentials = owner->credentials;
  owner.reset();
  EXPECT_THAT(connect({.resume = {.id = credentials.id}})->session_events,
              ElementsAre(Session::expired));

  const auto heir = connect({.resume = credentials});
  EXPECT_EQ(heir->exists("/lock")->ephemeral_owner, heir->client.session());
}

}  // namespace
}  // namespace faultline::zookeeper
