#include "scenarios/cluster/aim.hpp"

#include <gmock/gmock.h>

#include <set>

#include "core/group/coordinator.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::scenario {
namespace {

Scenario two_racks_with(std::string_view faults) {
  const std::string text = R"({"cluster": {"racks": ["a", "b"]},
    "topics": {"orders": {"replication_factor": 3}},
    "producers": {"app": {"topic": "orders", "count": 2}},
    "groups": {"billing": {"topics": ["orders"], "rack": "b"}}, "faults": [)" +
                           std::string(faults) + "]}";
  return load(text, "test")->scenario;
}

struct AimTest : testing::Test, Observer {
  void observe(const Event&) override {}

  void make_leader(const TopicPartition& partition, std::int32_t broker) {
    const std::vector<BrokerId> all{BrokerId(1), BrokerId(2), BrokerId(3)};
    witness.observe(event::PartitionChanged{
        partition, PartitionEpoch(1), BrokerId(broker), LeaderEpoch(1), all, all, {}});
  }

  /// The nodes that a fault hits, then any peers after a "|".
  std::string impact(std::string_view kind, std::string_view target, std::string_view more = "") {
    const Scenario with_fault = two_racks_with(
        fmt::format(R"({{"at": "1s", "kind": "{}", "target": {} {}}})", kind, target, more));
    const Impact found = aim.impact_of(with_fault.faults.at(0), random);
    std::string text;
    for (const NodeIndex node : found.nodes) text += " " + nodes[node].name;
    if (!found.peers.empty()) text += " |";
    for (const NodeIndex node : found.peers) text += " " + nodes[node].name;
    return text.erase(0, 1);
  }
  std::string killed_by(std::string_view target) {
    return impact("kill", fmt::format("\"{}\"", target));
  }

  const Scenario scenario = two_racks_with("");
  const std::vector<NodeSpec> nodes = lay_out(scenario);
  Witness witness{scenario, *this};
  std::set<std::string> down;
  Aim aim{scenario, nodes, witness,
          [this](NodeIndex at) { return !down.contains(nodes[at].name); }};
  Random random{1};
};

TEST_F(AimTest, RolesFollowWhatTheCoreReports) {
  make_leader({"orders", 0}, 2);
  make_leader({std::string(offsets_topic), group::partition_for("billing", 50)}, 3);
  witness.observe(event::ControllerElected{BrokerId(1), ControllerEpoch(1)});
  witness.observe(event::ZooKeeperLeaderElected{.server = 3, .epoch = 2});
  witness.observe(event::ZooKeeperLeaderElected{.server = 1, .epoch = 1});
  EXPECT_EQ(killed_by("leader:orders-0"), "broker-2");
  EXPECT_EQ(killed_by("followers:orders-0"), "broker-1 broker-3");
  EXPECT_EQ(killed_by("coordinator:billing"), "broker-3");
  EXPECT_EQ(killed_by("controller"), "broker-1");
  EXPECT_EQ(killed_by("zookeeper-leader"), "zookeeper-3");
}

TEST_F(AimTest, ARoleThatNoRunningNodeHoldsNamesNothing) {
  EXPECT_EQ(killed_by("controller"), "");
  make_leader({"orders", 0}, 2);
  down = {"broker-2"};
  EXPECT_EQ(killed_by("leader:orders-0"), "");
  EXPECT_EQ(killed_by("broker-2"), "broker-2");
  EXPECT_EQ(impact("expire-session", R"("broker-2")"), "");
}

TEST_F(AimTest, OneOfSeveralIsDrawnFromThoseThatAreUp) {
  const auto many_draws = [&] {
    std::set<std::string> drawn;
    for (int i = 0; i < 20; ++i) drawn.insert(killed_by("producer:app"));
    return drawn;
  };
  EXPECT_THAT(many_draws(), testing::ElementsAre("app-1", "app-2"));
  down = {"app-1"};
  EXPECT_THAT(many_draws(), testing::ElementsAre("app-2"));
}

TEST_F(AimTest, ARackIsEachNodeInItThatTheFaultAppliesTo) {
  EXPECT_EQ(killed_by("rack:b"), "broker-2 zookeeper-2 app-2 billing-1");
  EXPECT_EQ(impact("disk-full", R"("rack:b")"), "broker-2 zookeeper-2");
}

TEST_F(AimTest, APartitionCutsItsTargetsOffFromTheRestOrFromThoseNamed) {
  EXPECT_EQ(
      impact("network-partition", R"(["brokers", "clients"])"),
      "broker-1 broker-2 broker-3 app-1 app-2 billing-1 | zookeeper-1 zookeeper-2 zookeeper-3");
  EXPECT_EQ(impact("network-partition", R"("broker-1")", R"(, "from": "brokers")"),
            "broker-1 | broker-2 broker-3");
  EXPECT_EQ(impact("network-partition", R"("broker-1")", R"(, "from": "controller")"), "");
}

}  // namespace
}  // namespace faultline::scenario
