#include "tests/unit/contract/contract.hpp"

namespace faultline {
namespace {

using NetworkContract = Contract;
ON_RUNTIMES(NetworkContract, "simulated", "real");

TEST_P(NetworkContract, WhatIsSentBeforeThePeerAcceptsIsHeldBack) {
  const auto listener = listen();
  TestSocket& client = dial(listener->port(), "localhost");
  client.send("hello");
  ASSERT_TRUE(world->run_until([&] { return !accepted.empty(); }));
  ASSERT_TRUE(receives(accepted[0], 5));
  accepted[0].send(accepted[0].received + " yourself");
  ASSERT_TRUE(receives(client, 14));
  EXPECT_EQ(client.received, "hello yourself");
  EXPECT_THAT(accepted[0].connection->peer_host(), testing::AnyOf("127.0.0.1", "node"));
}

TEST_P(NetworkContract, APayloadOfManyPiecesArrivesInOrder) {
  const auto [client, server] = connect();
  const std::string text = pattern(7000);
  Payload pieces;
  for (std::size_t at = 0; at < text.size(); at += 7) {
    pieces.append(Bytes::copy_of(text.substr(at, 7)));
  }
  client.connection->send(pieces);
  ASSERT_TRUE(receives(server, text.size()));
  EXPECT_EQ(server.received, text);
}

TEST_P(NetworkContract, ARefusalComesLaterAsAClose) {
  const std::uint16_t closed_port = listen()->port();
  TestSocket& client = dial(closed_port);
  EXPECT_FALSE(client.closed);
  ASSERT_TRUE(closes(client));
  EXPECT_EQ(*client.closed, std::errc::connection_refused);
  client.send("ignored");
  EXPECT_EQ(client.connection->unsent_bytes(), 0U);
}

TEST_P(NetworkContract, APortHasOneListenerAndIsFreeAgainAtOnce) {
  auto listener = listen();
  const std::uint16_t port = listener->port();
  EXPECT_EQ(runtime().network().listen({"127.0.0.1", port}, {}).error(), std::errc::address_in_use);
  TestSocket& client = dial(port);
  ASSERT_TRUE(world->run_until([&] { return !accepted.empty(); }));
  accepted.clear();
  ASSERT_TRUE(closes(client));
  listener.reset();
  EXPECT_EQ(listen(port)->port(), port);
}

TEST_P(NetworkContract, ACloseComesAfterTheDataAndWithoutAnError) {
  const auto [client, server] = connect();
  server.send("last words");
  server.connection.reset();
  ASSERT_TRUE(closes(client));
  EXPECT_EQ(client.received, "last words");
  EXPECT_FALSE(*client.closed);
}

TEST_P(NetworkContract, NothingIsDeliveredBeforeTheStart) {
  const auto listener = listen();
  auto early = runtime().network().connect({"127.0.0.1", listener->port()});
  ASSERT_TRUE(world->run_until([&] { return !accepted.empty(); }));
  accepted[0].send("kept");
  accepted.clear();
  world->run_for(10ms);
  const TestSocket started(std::move(early));
  EXPECT_EQ(started.received, "");
  ASSERT_TRUE(closes(started));
  EXPECT_EQ(started.received, "kept");
}

TEST_P(NetworkContract, AReaderThatStopsStallsTheSenderUntilItReadsOn) {
  const auto [client, server] = connect();
  const std::string text = pattern(flood_bytes);
  client.connection->set_reading(false);
  server.send(text);
  world->run_for(50ms);
  EXPECT_EQ(client.received.size(), 0U);
  EXPECT_GT(server.connection->unsent_bytes(), 0U);
  EXPECT_EQ(server.drains, 0);

  client.connection->set_reading(true);
  ASSERT_TRUE(receives(client, text.size()));
  EXPECT_TRUE(client.received == text);
  EXPECT_EQ(server.connection->unsent_bytes(), 0U);
  EXPECT_EQ(server.drains, 1);
}

TEST_P(NetworkContract, AStalledSenderLearnsThatItsPeerHasGoneThoughItIsNotReading) {
  const auto [client, server] = connect();
  client.connection->set_reading(false);
  server.connection->set_reading(false);
  server.send(std::string(flood_bytes, 'x'));
  world->run_for(20ms);
  client.connection.reset();
  ASSERT_TRUE(closes(server));
  EXPECT_TRUE(*server.closed);
}

TEST_P(NetworkContract, ACloseWaitsBehindDataThatIsNotBeingRead) {
  const auto [client, server] = connect();
  client.connection->set_reading(false);
  server.send("unread");
  server.connection.reset();
  world->run_for(20ms);
  EXPECT_FALSE(client.closed);
  client.connection->set_reading(true);
  ASSERT_TRUE(closes(client));
  EXPECT_EQ(client.received, "unread");
}

TEST_P(NetworkContract, SendingToAPeerThatHasGoneNeverCallsBackFromWithin) {
  const auto [client, server] = connect();
  server.connection.reset();
  for (int i = 0; i < 100; ++i) client.send("anyone there?");
  EXPECT_FALSE(client.closed);
  EXPECT_TRUE(closes(client));
}

TEST_P(NetworkContract, AnAcceptorMayDropItsListenerAndAReceiverItsConnection) {
  struct Rude : Connection::Receiver {
    void on_data(Payload /*data*/) override { connection.reset(); }
    void on_closed(std::error_code /*error*/) override { ADD_FAILURE() << "told after the drop"; }
    std::unique_ptr<Connection> connection;
  } rude;
  std::unique_ptr<Listener> listener;
  listener = *runtime().network().listen({"127.0.0.1", 0}, [&](auto connection) {
    listener.reset();
    rude.connection = std::move(connection);
    rude.connection->start(rude);
  });
  TestSocket& client = dial(listener->port());
  client.send("hello");
  EXPECT_TRUE(closes(client));
}

}  // namespace
}  // namespace faultline
