#include "chaos/plan.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "scenarios/model/load.hpp"

namespace faultline::chaos {
namespace {

using scenario::Fault;
using scenario::FaultKind;
using scenario::TargetKind;
using testing::UnorderedElementsAre;
using Plan = std::vector<Fault>;

/// The faults of ten hours on five brokers and three ZooKeeper servers.
Plan plan_for(std::string_view keys, std::uint64_t seed = 1) {
  const std::string text = R"({"duration": "10h", "cluster": {"brokers": 5, "racks": ["a", "b"]},
    "topics": {"orders": {"replication_factor": 3}}, "producers": {"app": {"topic": "orders"}},
    "groups": {"billing": {"topics": ["orders"]}}, )" +
                           std::string(keys) + "}";
  const auto loaded = scenario::load(text, "test");
  if (!loaded) throw std::invalid_argument(loaded.error().message);
  const scenario::Scenario planned = plan_faults(loaded->scenario, seed);
  EXPECT_FALSE(planned.chaos);
  return planned.faults;
}

std::set<std::string> targets_in(const Plan& plan) {
  std::set<std::string> targets;
  for (const Fault& fault : plan) targets.insert(to_string(fault.targets.at(0)));
  return targets;
}

int most_at_once(const Plan& plan, TargetKind kind) {
  std::map<Duration, int> changes;
  for (const Fault& fault : plan) {
    if (fault.targets[0].kind != kind) continue;
    ++changes[fault.at];
    --changes[fault.at + fault.lasts];
  }
  int now = 0;
  int most = 0;
  for (const auto& [time, change] : changes) most = std::max(most, now += change);
  return most;
}

TEST(PlanFaults, FollowsFromTheSeed) {
  EXPECT_TRUE(plan_for(R"("chaos": {})", 1) == plan_for(R"("chaos": {})", 1));
  EXPECT_FALSE(plan_for(R"("chaos": {})", 1) == plan_for(R"("chaos": {})", 2));
}

TEST(PlanFaults, HitsEveryBrokerServerAndClientByDefault) {
  EXPECT_THAT(targets_in(plan_for(R"("chaos": {})")),
              UnorderedElementsAre("broker-1", "broker-2", "broker-3", "broker-4", "broker-5",
                                   "zookeeper-1", "zookeeper-2", "zookeeper-3", "producer:app",
                                   "consumer:billing"));
}

TEST(PlanFaults, DrawsOneNodeAtATimeFromTheListedTargets) {
  EXPECT_THAT(targets_in(plan_for(
                  R"("chaos": {"targets": ["rack:b", "controller", "followers:orders-0"]})")),
              UnorderedElementsAre("broker-2", "broker-4", "zookeeper-2", "controller",
                                   "follower:orders-0"));
}

TEST(PlanFaults, KeepsTheMeanGapAndAThirdOutlastTheSession) {
  const Plan plan = plan_for(R"("chaos": {"kinds": ["kill"], "every": "10s"})");
  EXPECT_NEAR(static_cast<double>(plan.size()), 3600, 200);
  double past_the_session = 0;
  for (const Fault& fault : plan) {
    ASSERT_TRUE(fault.lasts >= 100ms && fault.lasts <= 60s && fault.at < 10h);
    if (fault.lasts > 18s) ++past_the_session;
  }
  EXPECT_NEAR(past_the_session / static_cast<double>(plan.size()), 0.33, 0.03);
}

TEST(PlanFaults, ReachesMaxDownAndNeverPassesIt) {
  for (const int max_down : {0, 1, 3}) {
    const Plan plan = plan_for(fmt::format(R"("chaos": {{"max_down": {}}})", max_down));
    EXPECT_EQ(most_at_once(plan, TargetKind::broker), max_down);
    EXPECT_EQ(most_at_once(plan, TargetKind::zookeeper), max_down);
  }
}

TEST(PlanFaults, AnAimedFaultHoldsItsPlaceWhileItWaits) {
  Plan plan = plan_for(R"("chaos": {"kinds": ["kill", "perturb"], "aimed": 1})");
  const auto aimed = std::ranges::count_if(plan, [](const Fault& f) { return f.on.has_value(); });
  EXPECT_GT(aimed, std::ssize(plan) / 4);
  EXPECT_LT(aimed, std::ssize(plan) / 2 + 1);
  EXPECT_TRUE(std::ranges::is_sorted(plan, {}, &Fault::at));
  for (Fault& fault : plan) {
    if (fault.on) fault.lasts += fault.within;
    EXPECT_EQ(fault.point.empty(), fault.kind == FaultKind::kill);
  }
  EXPECT_EQ(most_at_once(plan, TargetKind::broker), 1);
}

TEST(PlanFaults, ListedFaultsStayAndCountTowardsMaxDown) {
  const Plan plan = plan_for(R"("chaos": {},
    "faults": [{"at": "1h", "kind": "wipe", "target": "broker-2", "for": "forever"}])");
  EXPECT_EQ(std::ranges::count(plan, FaultKind::wipe, &Fault::kind), 1);
  EXPECT_TRUE(std::ranges::is_sorted(plan, {}, &Fault::at));
  EXPECT_EQ(most_at_once(plan, TargetKind::broker), 1);
}

TEST(PlanFaults, GivesEachKindItsValuesAndATargetThatItCanHit) {
  const Plan plan = plan_for(R"("chaos": {"kinds": ["kill", "stop", "power-loss", "wipe", "pause",
    "expire-session", "clock-jump", "network-partition", "slow-network", "packet-loss",
    "reset-connections", "slow-disk", "disk-full", "disk-error"]})");
  std::set<FaultKind> kinds;
  for (const Fault& fault : plan) {
    kinds.insert(fault.kind);
    ASSERT_TRUE(can_hit(fault.kind, fault.targets[0].kind));
    const bool slows = fault.kind == FaultKind::slow_disk || fault.kind == FaultKind::slow_network;
    ASSERT_EQ(fault.latency > 0s, slows);
    ASSERT_EQ(fault.by != 0s, fault.kind == FaultKind::clock_jump);
    ASSERT_EQ(fault.probability > 0, fault.kind == FaultKind::packet_loss);
  }
  EXPECT_EQ(kinds.size(), 14U);
}

}  // namespace
}  // namespace faultline::chaos
