#include <gtest/gtest.h>

#include "tests/support/simulated_node.hpp"
#include "tests/support/test_socket.hpp"
#include "tests/unit/sim/units.hpp"

namespace faultline::sim {
namespace {

/// A client that is connected to a server, 1 ms away on a network of 10 MB/s.
struct SimulatedNetwork : testing::Test {
  SimulatedNetwork() { simulation.run_for(10ms); }

  TestSocket& far_end() { return listener.accepted.at(0); }
  Machines clients() { return {&client.machine()}; }
  Machines servers() { return {&server.machine()}; }

  Duration time_to_receive(const TestSocket& receiver, std::size_t bytes) {
    const Duration start = simulation.now();
    EXPECT_TRUE(simulation.run_until([&] { return receiver.received.size() >= bytes; }));
    return simulation.now() - start;
  }
  Duration time_to_deliver_a_byte() {
    socket.send("x");
    return time_to_receive(far_end(), far_end().received.size() + 1);
  }

  Simulation simulation{
      1, {.latency = 1ms, .cross_rack_latency = 20ms, .jitter = 0ms, .bandwidth = 10 * megabyte}};
  SimulatedNode server{simulation, "server"};
  SimulatedNode client{simulation, "client"};
  const Endpoint address{"server", 80};
  TestListener listener{server.runtime(), 80};
  TestSocket socket{client.runtime(), address};
};

TEST_F(SimulatedNetwork, DeliversAfterTheLatency) {
  EXPECT_EQ(to_millis(time_to_deliver_a_byte()), 1);
  EXPECT_EQ(simulation.messages(), 1U);
}

TEST_F(SimulatedNetwork, TakesLongerBetweenRacks) {
  SimulatedNode remote(simulation, "remote", {.rack = "far"});
  TestSocket remote_socket(remote.runtime(), address);
  simulation.run_for(100ms);
  listener.accepted.at(1).send("x");
  EXPECT_EQ(to_millis(time_to_receive(remote_socket, 1)), 20);
}

TEST_F(SimulatedNetwork, SometimesSplitsAMessageAndTakesAboutOneEventForEach) {
  const std::uint64_t events_before = simulation.events();
  std::string sent;
  for (int i = 0; i < 1000; ++i) {
    const std::string message = fmt::format("message {};", i);
    socket.send(message);
    sent += message;
    simulation.run_for(2ms);
  }
  EXPECT_EQ(far_end().received, sent);
  EXPECT_GT(far_end().deliveries, 1000);
  EXPECT_LT(simulation.events() - events_before, 1100U);
}

TEST_F(SimulatedNetwork, RefusesAClosedPortAndAnUnknownHost) {
  const TestSocket closed_port(client.runtime(), {"server", 81});
  const TestSocket unknown_host(client.runtime(), {"nobody", 80});
  simulation.run_for(10ms);
  EXPECT_EQ(closed_port.closed, std::errc::connection_refused);
  EXPECT_EQ(unknown_host.closed, std::errc::host_unreachable);
}

TEST_F(SimulatedNetwork, APortHasOneListener) {
  Network& network = server.runtime().network();
  EXPECT_EQ(network.listen(address, {}).error(), std::errc::address_in_use);
  EXPECT_GT((*network.listen({"server", 0}, {}))->port(), 1024);
}

TEST_F(SimulatedNetwork, ACloseFollowsTheData) {
  socket.send(std::string(megabyte, 'x'));
  socket.connection.reset();
  simulation.run_until([&] { return far_end().closed.has_value(); });
  EXPECT_EQ(far_end().received.size(), megabyte);
  EXPECT_EQ(far_end().closed, std::error_code());
}

TEST_F(SimulatedNetwork, AReceiverThatStopsReadingStallsTheSender) {
  far_end().connection->set_reading(false);
  socket.send(std::string(5 * megabyte, 'x'));
  simulation.run_for(10s);
  EXPECT_EQ(far_end().received, "");
  EXPECT_GT(socket.connection->unsent_bytes(), 2 * megabyte);
  EXPECT_EQ(socket.drains, 0);

  far_end().connection->set_reading(true);
  time_to_receive(far_end(), 5 * megabyte);
  EXPECT_EQ(socket.drains, 1);
}

TEST_F(SimulatedNetwork, RunsJustUnderTheBandwidthInBothDirectionsAtOnce) {
  socket.send(std::string(10 * megabyte, 'x'));
  far_end().send(std::string(10 * megabyte, 'y'));
  const Duration there = time_to_receive(far_end(), 10 * megabyte);
  const Duration both = there + time_to_receive(socket, 10 * megabyte);
  EXPECT_GT(there, 1s);
  EXPECT_LT(both, 1100ms);
}

TEST_F(SimulatedNetwork, SendersShareTheReceiversCardEvenly) {
  SimulatedNode other(simulation, "other");
  TestSocket other_socket(other.runtime(), address);
  other_socket.send(std::string(10 * megabyte, 'x'));
  socket.send(std::string(10 * megabyte, 'x'));
  simulation.run_for(1s);
  for (const TestSocket& receiver : listener.accepted) {
    EXPECT_GT(receiver.received.size(), 45 * megabyte / 10);
    EXPECT_LT(receiver.received.size(), 5 * megabyte);
  }
}

TEST_F(SimulatedNetwork, ASmallMessageOvertakesBulkOnAnotherConnection) {
  TestSocket bulk(client.runtime(), address);
  bulk.send(std::string(10 * megabyte, 'x'));
  simulation.run_for(100ms);
  EXPECT_LT(time_to_deliver_a_byte(), 5ms);
}

TEST_F(SimulatedNetwork, APartitionIsSilenceAndItsBytesArriveLateEvenFromAClosedSocket) {
  Fault partition = simulation.partition(clients(), servers());
  socket.send("late");
  simulation.run_for(5s);
  EXPECT_FALSE(socket.closed);
  socket.connection.reset();
  simulation.run_for(5s);
  EXPECT_EQ(far_end().received, "");

  partition.heal();
  // Timeouts of 0.2 s, 0.4 s and so on put the next retransmission at 12.6 s.
  EXPECT_EQ(to_millis(time_to_receive(far_end(), 4)), 2601);
}

TEST_F(SimulatedNetwork, APartitionThatLastsTimesTheConnectionOut) {
  const Fault partition = simulation.partition(clients(), servers());
  socket.send("x");
  simulation.run_for(10min);
  EXPECT_FALSE(socket.closed);
  simulation.run_for(10min);
  EXPECT_EQ(socket.closed, std::errc::timed_out);
}

TEST_F(SimulatedNetwork, AOneWayPartitionLetsTheOtherWayThrough) {
  const Fault partition = simulation.partition_one_way(clients(), servers());
  socket.send("up");
  far_end().send("down");
  simulation.run_for(1s);
  EXPECT_EQ(far_end().received, "");
  EXPECT_EQ(socket.received, "down");
}

TEST_F(SimulatedNetwork, OverlappingFaultsHealIndependently) {
  Fault first = simulation.slow_network(clients(), servers(), 10ms);
  Fault second = simulation.slow_network(simulation.machines(), simulation.machines(), 100ms);
  EXPECT_EQ(to_millis(time_to_deliver_a_byte()), 111);
  first.heal();
  EXPECT_EQ(to_millis(time_to_deliver_a_byte()), 101);

  first = simulation.partition(clients(), servers());
  second = simulation.partition(servers(), clients());
  first.heal();
  socket.send("x");
  simulation.run_for(1s);
  EXPECT_EQ(far_end().received, "xx");
}

TEST_F(SimulatedNetwork, LossShowsAsDelay) {
  const Fault loss = simulation.lose_packets(clients(), servers(), 0.2);
  int delayed = 0;
  for (int i = 0; i < 200; ++i) delayed += time_to_deliver_a_byte() > 200ms ? 1 : 0;
  EXPECT_NEAR(delayed, 40, 15);
}

TEST_F(SimulatedNetwork, AResetReachesBothEnds) {
  EXPECT_EQ(simulation.reset_connections(servers(), clients()), 1U);
  simulation.run_for(1ms);
  EXPECT_EQ(socket.closed, std::errc::connection_reset);
  EXPECT_EQ(far_end().closed, std::errc::connection_reset);
}

TEST_F(SimulatedNetwork, AKilledProcessClosesItsSocketsAndFreesItsPort) {
  server.kill_and_restart();
  simulation.run_for(10ms);
  EXPECT_EQ(socket.closed, std::error_code());
  EXPECT_TRUE(server.runtime().network().listen(address, {}));
}

TEST_F(SimulatedNetwork, AProcessKilledWithUnreadBytesResetsItsPeer) {
  server.process().pause();
  socket.send("unread");
  simulation.run_for(10ms);
  server.process().kill();
  simulation.run_for(10ms);
  EXPECT_EQ(socket.closed, std::errc::connection_reset);
}

TEST_F(SimulatedNetwork, APowerLossLeavesPeersHalfOpenUntilTheyReachTheRebootedHost) {
  server.machine().lose_power();
  const TestSocket newcomer(client.runtime(), address);
  simulation.run_for(10s);
  EXPECT_FALSE(newcomer.closed);

  server.process().start();
  simulation.run_for(60s);
  EXPECT_EQ(newcomer.closed, std::errc::connection_refused);
  EXPECT_FALSE(socket.closed);
  socket.send("anyone there?");
  simulation.run_for(10ms);
  EXPECT_EQ(socket.closed, std::errc::connection_reset);
}

TEST_F(SimulatedNetwork, APausedProcessesKernelAcceptsAndBuffers) {
  server.process().pause();
  TestSocket newcomer(client.runtime(), address);
  newcomer.send("hello");
  simulation.run_for(1s);
  EXPECT_EQ(simulation.messages(), 1U);
  EXPECT_EQ(listener.accepted.size(), 1U);

  server.process().resume();
  simulation.run_for(100us);
  EXPECT_EQ(listener.accepted.at(1).received, "hello");
}

TEST_F(SimulatedNetwork, AHandlersBytesLeaveAfterItsCharges) {
  client.runtime().charge(Work::partition, 50'000);
  EXPECT_EQ(to_millis(time_to_deliver_a_byte()), 51);
}

}  // namespace
}  // namespace faultline::sim
