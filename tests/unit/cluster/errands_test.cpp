#include "scenarios/cluster/errands.hpp"

#include <gtest/gtest.h>

#include "core/zookeeper/server.hpp"
#include "scenarios/cluster/simulated/deployment.hpp"
#include "tests/support/simulated_node.hpp"

namespace faultline::scenario {
namespace {

/// An ensemble of three, and a client with a session on it.
struct SessionExpiryTest : testing::Test {
  SessionExpiryTest() {
    for (const NodeSpec& node : lay_out(scenario)) {
      if (node.kind != TargetKind::zookeeper) continue;
      auto factory = [settings = zookeeper_settings(scenario.cluster, node)](Runtime& runtime) {
        return std::make_unique<zookeeper::Server>(runtime, settings);
      };
      ensemble.push_back(&simulation.add_machine(node.name));
      ensemble.back()->add_process(node.name, {.factory = factory}).start();
    }
    owner.on_event = [this](const Event& event) {
      event.match([&](const event::ZooKeeperSessionEstablished& established) {
        options.resume = {zookeeper::SessionId{established.session},
                          std::string(established.password)};
      });
    };
    simulation.run_for(10s);
  }

  sim::Exit::Cause outcome_of_errand() {
    const auto errand = expire_session(harness.runtime(), options);
    simulation.run_until([&] { return harness.last_exit.has_value(); });
    return harness.last_exit.value().cause;
  }

  const Scenario scenario{};
  sim::Simulation simulation;
  sim::Machines ensemble;
  SimulatedNode harness{simulation, "harness"};
  SimulatedNode owner{simulation, "owner"};
  zookeeper::ClientOptions options{.servers = zookeeper_servers(scenario.cluster)};
  bool expired = false;
  zookeeper::Client client{owner.runtime(), options,
                           [this](zookeeper::SessionEvent event) {
                             expired = event.type == zookeeper::SessionEvent::Type::expired;
                           },
                           [](const zookeeper::WatchEvent&) {}};
};

TEST_F(SessionExpiryTest, TheOwnerFindsItsSessionExpiredLongBeforeItsTimeOut) {
  EXPECT_EQ(outcome_of_errand(), sim::Exit::Cause::clean);
  simulation.run_for(3s);
  EXPECT_TRUE(expired);
}

TEST_F(SessionExpiryTest, FailsOnASessionThatIsOverAlready) {
  const Handle closing = client.close([] {});
  simulation.run_for(1s);
  EXPECT_EQ(outcome_of_errand(), sim::Exit::Cause::failed);
}

TEST_F(SessionExpiryTest, GivesUpOnAnEnsembleThatIsDown) {
  for (sim::Machine* machine : ensemble) machine->lose_power();
  EXPECT_EQ(outcome_of_errand(), sim::Exit::Cause::failed);
}

}  // namespace
}  // namespace faultline::scenario
