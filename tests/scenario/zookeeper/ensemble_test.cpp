#include <gmock/gmock.h>

#include "core/wire/channel.hpp"
#include "core/zookeeper/protocol.hpp"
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

/// Speaks the protocol itself, for what Client does not send.
class RawSession {
 public:
  explicit RawSession(TestEnsemble& ensemble, Millis timeout = Millis(10'000))
      : node_(ensemble.simulation, "raw-" + std::to_string(timeout.count())),
        channel_(node_.runtime(), node_.runtime().network().connect(TestEnsemble::endpoint(1)),
                 max_request_bytes,
                 {.on_frame = [this](Payload frame) { reply_ = std::move(frame); },
                  .on_closed = [this](std::error_code) { closed_ = true; }}) {
    granted =
        wire::decode<ConnectResponse>(exchange(frame_of(ConnectRequest{.timeout = timeout})), jute)
            ->timeout;
  }

  /// Sends a request, and reads the reply's body into `results`.
  Error call(OpCode code, const auto& body, auto&... results) {
    wire::Decoder reply(exchange(frame_of(RequestHeader{1, code}, body)), jute);
    ReplyHeader header;
    reply(header, results...);
    EXPECT_TRUE(reply.ok() && reply.remaining() == 0);
    return header.error;
  }

  bool is_closed() {
    return node_.run_until([this] { return closed_; }, 1s);
  }

  Millis granted{};

 private:
  Payload exchange(Payload frame) {
    channel_.send(std::move(frame));
    node_.run_until([this] { return !reply_.empty(); });
    return std::exchange(reply_, {});
  }

  SimulatedNode node_;
  Payload reply_;
  bool closed_ = false;
  wire::Channel channel_;
};

class Protocol : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(ensemble.settle()); }
  TestEnsemble ensemble{1};
};

TEST_F(Protocol, ServesAclsAndTheRequestsThatReturnAStat) {
  RawSession session(ensemble);
  std::string path;
  Stat stat;
  EXPECT_EQ(session.call(OpCode::create2, Op::create("/a", "data"), path, stat), Error::ok);
  EXPECT_EQ(stat.data_length, 4);

  std::vector<std::string> names;
  EXPECT_EQ(session.call(OpCode::get_children2, ReadRequest{"/"}, names, stat), Error::ok);
  EXPECT_EQ(stat.num_children, 2);

  Op restrict {
      .code = OpCode::set_acl, .path = "/a", .acl = {{1, "ip", "127.0.0.1"}}, .version = 0};
  EXPECT_EQ(session.call(OpCode::set_acl, restrict, stat), Error::ok);
  EXPECT_EQ(session.call(OpCode::set_acl, restrict), Error::bad_version);
  std::vector<Acl> acl;
  EXPECT_EQ(session.call(OpCode::get_acl, path, acl, stat), Error::ok);
  EXPECT_EQ(acl, restrict.acl);
  EXPECT_EQ(stat.aversion, 1);
  restrict.acl.clear();
  EXPECT_EQ(session.call(OpCode::set_acl, restrict), Error::invalid_acl);
}

TEST_F(Protocol, ClampsTheSessionTimeOut) {
  EXPECT_EQ(RawSession(ensemble, Millis(1)).granted, 4s);
  EXPECT_EQ(RawSession(ensemble, Millis::max()).granted, 40s);
}

TEST_F(Protocol, AnUnknownRequestGetsAnErrorAndEndsTheConnection) {
  RawSession session(ensemble);
  EXPECT_EQ(session.call(OpCode{999}, NoBody{}), Error::unimplemented);
  EXPECT_TRUE(session.is_closed());
}

TEST_F(Protocol, ARequestThatIsCutShortGetsAnErrorAndEndsTheConnection) {
  RawSession session(ensemble);
  EXPECT_EQ(session.call(OpCode::create, std::string("/no-more")), Error::marshalling_error);
  EXPECT_TRUE(session.is_closed());
}

}  // namespace
}  // namespace faultline::zookeeper
