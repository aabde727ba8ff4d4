#include "core/zookeeper/protocol.hpp"

#include "core/wire/channel.hpp"
#include "tests/scenario/zookeeper_servers/servers.hpp"
#include "tests/support/test_socket.hpp"

namespace faultline::zookeeper {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;

/// Speaks the protocol itself, for what Client does not send.
class RawSession {
 public:
  RawSession(World& world, const Endpoint& server,
             const ConnectRequest& hello = {.timeout = Millis(20'000)})
      : world_(world),
        channel_(world.runtime(), world.runtime().network().connect(server), max_request_bytes,
                 {.on_frame = [this](Payload frame) { reply_ = std::move(frame); },
                  .on_closed = [this](std::error_code) { closed_ = true; }}) {
    granted = wire::decode<ConnectResponse>(exchange(frame_of(hello)), jute);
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
    return world_.run_until([this] { return closed_; }, 3s);
  }

  std::optional<ConnectResponse> granted;

 private:
  Payload exchange(Payload frame) {
    channel_.send(std::move(frame));
    world_.run_until([this] { return closed_ || !reply_.empty(); });
    return std::exchange(reply_, {});
  }

  World& world_;
  Payload reply_;
  bool closed_ = false;
  wire::Channel channel_;
};

ON_BOTH_SERVERS(Protocol);

TEST_P(Protocol, ServesAclsAndTheRequestsThatReturnAStat) {
  RawSession session(world, server);
  std::string path;
  Stat stat;
  EXPECT_EQ(session.call(OpCode::create2, Op::create(root + "/a", "data"), path, stat), Error::ok);
  EXPECT_EQ(stat.data_length, 4);

  std::vector<std::string> names;
  EXPECT_EQ(session.call(OpCode::get_children2, ReadRequest{root}, names, stat), Error::ok);
  EXPECT_THAT(names, ElementsAre("a"));
  EXPECT_EQ(stat.num_children, 1);

  Op narrow{.code = OpCode::set_acl, .path = path, .acl = {{31, "ip", "127.0.0.1"}}, .version = 0};
  EXPECT_EQ(session.call(OpCode::set_acl, narrow, stat), Error::ok);
  EXPECT_EQ(session.call(OpCode::set_acl, narrow), Error::bad_version);
  std::vector<Acl> acl;
  EXPECT_EQ(session.call(OpCode::get_acl, path, acl, stat), Error::ok);
  EXPECT_EQ(acl, narrow.acl);
  EXPECT_EQ(stat.aversion, 1);
  for (const std::vector<Acl>& invalid :
       {std::vector<Acl>(), {{31, "world", "me"}}, {{31, "unknown", "me"}}}) {
    narrow.acl = invalid;
    EXPECT_EQ(session.call(OpCode::set_acl, narrow), Error::invalid_acl);
  }
}

TEST_P(Protocol, ClampsTheSessionTimeOut) {
  const auto granted_for = [&](Millis asked) {
    return RawSession(world, server, {.timeout = asked}).granted.value().timeout;
  };
  EXPECT_EQ(granted_for(Millis(1)), min_session_timeout);
  EXPECT_EQ(granted_for(Millis::max()), max_session_timeout);
}

TEST_P(Protocol, AClientFromTheFutureGetsNoAnswer) {
  RawSession session(world, server, {.last_seen = Zxid::of(1000, 1), .timeout = Millis(20'000)});
  EXPECT_FALSE(session.granted);
  EXPECT_TRUE(session.is_closed());
}

TEST_P(Protocol, ASessionThatMovesLosesItsOldConnection) {
  RawSession first(world, server);
  const Credentials session = first.granted.value().session;
  const RawSession second(world, server, {.timeout = Millis(20'000), .session = session});
  EXPECT_EQ(second.granted.value().session, session);
  EXPECT_TRUE(first.is_closed());
}

TEST_P(Protocol, AnUnknownRequestGetsAnErrorAndEndsTheConnection) {
  RawSession session(world, server);
  EXPECT_EQ(session.call(OpCode{999}, NoBody{}), Error::unimplemented);
  EXPECT_TRUE(session.is_closed());
}

TEST_P(Protocol, ARequestThatIsCutShortGetsAnErrorAndTheSessionGoesOn) {
  RawSession session(world, server);
  EXPECT_EQ(session.call(OpCode::create, std::string("/no-more")), Error::marshalling_error);
  EXPECT_EQ(session.call(OpCode::get_data, NoBody{}), Error::marshalling_error);
  EXPECT_EQ(session.call(OpCode::multi, std::int32_t{1}), Error::marshalling_error);
  EXPECT_EQ(session.call(OpCode::ping, NoBody{}), Error::ok);
}

TEST_P(Protocol, AnswersFourLetterWords) {
  EXPECT_EQ(ask("ruok\n"), "imok");
  EXPECT_THAT(ask("envi"), ContainsRegex("^Environment:\nzookeeper.version=3\\.[89]\\.[0-9]"));
  EXPECT_THAT(ask("srvr"), ContainsRegex("^Zookeeper version: 3\\..*\nZxid: 0x[0-9a-f]+\n"
                                         "Mode: standalone\nNode count: [0-9]+\n"));
  EXPECT_EQ(ask("mntr"), "mntr is not executed because it is not in the whitelist.\n");
}

TEST_P(Protocol, AWordMayComeInParts) {
  TestSocket socket(world.runtime(), server);
  socket.send("ru");
  world.run_for(20ms);
  socket.send("ok");
  ASSERT_TRUE(world.run_until([&] { return socket.closed.has_value(); }));
  EXPECT_EQ(socket.received, "imok");
}

}  // namespace
}  // namespace faultline::zookeeper
