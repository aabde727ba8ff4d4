#include "core/wire/channel.hpp"

#include <gmock/gmock.h>

#include "tests/support/simulated_node.hpp"
#include "tests/support/test_socket.hpp"

namespace faultline::wire {
namespace {

/// A channel, and a bare socket at its other end.
struct ChannelTest : testing::Test {
  static constexpr std::size_t max_frame_bytes = 100'000;

  ChannelTest() { node.run_for(1ms); }

  static std::string size_prefix(std::size_t size) {
    ByteWriter prefix;
    prefix.put(static_cast<std::uint32_t>(size));
    return std::string(as_text(prefix.view()));
  }
  static std::string framed(const std::string& body) { return size_prefix(body.size()) + body; }

  TestSocket& peer() { return listener.accepted.at(0); }
  void peer_sends(std::string_view bytes) {
    peer().send(bytes);
    node.run_for(1s);
  }
  void expect_frames(const std::vector<std::string>& expected) { EXPECT_EQ(frames, expected); }

  SimulatedNode node;
  TestListener listener{node.runtime(), 9092};
  std::vector<std::string> frames;
  std::function<void()> after_frame = [] {};
  std::optional<std::error_code> closed;
  bool drained = false;
  std::unique_ptr<Channel> channel = std::make_unique<Channel>(
      node.runtime(), node.runtime().network().connect({"node", 9092}), max_frame_bytes,
      Channel::Handlers{.on_frame =
                            [this](const Payload& frame) {
                              frames.emplace_back(frame.flatten().text());
                              after_frame();
                            },
                        .on_closed = [this](std::error_code error) { closed = error; },
                        .on_drained = [this] { drained = true; }});
};

TEST_F(ChannelTest, FindsFramesHoweverTheStreamIsCut) {
  const std::string stream = framed("one") + framed("") + framed("two");
  peer_sends(stream);
  for (const char byte : stream) peer_sends({&byte, 1});
  expect_frames({"one", "", "two", "one", "", "two"});
}

TEST_F(ChannelTest, AFrameOverTheLimitClosesIt) {
  peer_sends(framed("fine") + size_prefix(max_frame_bytes + 1));
  expect_frames({"fine"});
  EXPECT_EQ(closed, std::errc::message_size);
  EXPECT_TRUE(peer().closed);
}

TEST_F(ChannelTest, FramesThatAPauseHeldBackComeBeforeTheClose) {
  after_frame = [&] { channel->pause(); };
  peer_sends(framed("one") + framed("two"));
  peer().connection.reset();
  node.run_for(1s);
  expect_frames({"one"});
  EXPECT_FALSE(closed);

  channel->resume();
  node.run_for(1s);
  expect_frames({"one", "two"});
  EXPECT_EQ(closed, std::error_code());
}

TEST_F(ChannelTest, APauseStallsThePeer) {
  channel->pause();
  for (int i = 0; i < 50; ++i) peer_sends(framed(std::string(max_frame_bytes, 'x')));
  EXPECT_GT(peer().connection->unsent_bytes(), 0U);
  channel->resume();
  node.run_for(1s);
  EXPECT_EQ(frames.size(), 50U);
}

TEST_F(ChannelTest, TellsWhenItsBacklogHasDrained) {
  channel->send(Bytes::copy_of(framed(std::string(5'000'000, 'x'))));
  EXPECT_GT(channel->unsent_bytes(), 0U);
  node.run_for(1s);
  EXPECT_TRUE(drained);
}

TEST_F(ChannelTest, AHandlerMayDestroyIt) {
  after_frame = [&] { channel.reset(); };
  peer_sends(framed("one") + framed("two"));
  expect_frames({"one"});
  EXPECT_FALSE(closed);
}

}  // namespace
}  // namespace faultline::wire
