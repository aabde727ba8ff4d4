#include <gmock/gmock.h>

#include "scenarios/cluster/run.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::scenario {
namespace {

/// Twenty quiet seconds, but for a fault on the leader that lasts from 2 s to 7 s.
Scenario with_fault_on_leader(std::string_view kind, std::string_view values = "") {
  const std::string text = fmt::format(
      R"({{"duration": "20s", "cluster": {{"config": {{"zookeeper.session.timeout.ms": 4000}}}},
        "topics": {{"orders": {{"replication_factor": 3,
                              "config": {{"min.insync.replicas": 2, "flush.messages": 1}}}}}},
        "producers": {{"app": {{"topic": "orders", "rate": 20}}}},
        "groups": {{"billing": {{"topics": ["orders"]}}}},
        "faults": [{{"at": "2s", "for": "5s", "target": "leader:orders-0", "kind": "{}" {}}}]}})",
      kind, values);
  return load(text, "test")->scenario;
}

TEST(Runner, EachFaultThatHarmsALeaderIsFeltAndSurvived) {
  const RunResult unharmed = run(with_fault_on_leader("clock-jump", R"(, "by": "1s")"), 1);
  const std::pair<std::string_view, std::string_view> faults[] = {
      {"kill", ""},
      {"stop", ""},
      {"power-loss", ""},
      {"wipe", ""},
      {"pause", ""},
      {"expire-session", ""},
      {"network-partition", ""},
      {"slow-network", R"(, "latency": "100ms")"},
      {"packet-loss", R"(, "probability": 0.2)"},
      {"reset-connections", ""},
      {"slow-disk", R"(, "latency": "100ms")"},
      {"disk-full", ""},
      {"disk-error", ""}};
  for (const auto& [kind, values] : faults) {
    SCOPED_TRACE(kind);
    const RunResult result = run(with_fault_on_leader(kind, values), 1);
    EXPECT_TRUE(result.passed()) << result.violations[0].message;
    EXPECT_EQ(result.faults.size(), 1U);
    EXPECT_EQ(result.totals.records.consumed, 400);
    EXPECT_GT(result.totals.ack_latency.max, 2 * unharmed.totals.ack_latency.max);
    EXPECT_LT(result.simulation.simulated, 1min);
  }
}

TEST(Runner, AGroupTakesOverFromAMemberThatStallsForEverInARebalance) {
  const auto stalled = load(R"({"duration": "5s", "topics": {"orders": {"partitions": 2}},
    "producers": {"app": {"rate": 20, "keys": 10}},
    "groups": {"billing": {"consumers": 2, "start": "1s", "config": {"max.poll.interval.ms": 20000}}},
    "faults": [{"at": "0s", "on": "rebalance", "after": "500ms", "kind": "stall",
                "target": "consumer:billing", "for": "forever"}]})",
                            "test");
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const RunResult result = run(stalled->scenario, seed);
    EXPECT_TRUE(result.passed()) << result.violations[0].message;
    EXPECT_EQ(result.totals.records.consumed, 100);
    EXPECT_GT(result.simulation.simulated, 20s);
  }
}

TEST(Runner, AnExpiryThatEndsNoSessionHitsNothing) {
  // The broker's session runs out while it is paused, or cannot end without a quorum.
  for (const Target& frozen : {Target{TargetKind::broker, "", 1}, Target{TargetKind::zookeepers}}) {
    Scenario scenario = with_fault_on_leader("pause");
    scenario.faults[0].targets = {frozen};
    scenario.faults[0].lasts = 17s;
    scenario.faults.push_back(
        {.at = 12s, .kind = FaultKind::expire_session, .targets = {{TargetKind::broker, "", 1}}});
    const RunResult result = run(scenario, 1);
    EXPECT_THAT(result.faults, testing::Each(testing::Field(&AppliedFault::kind, "pause")));
    EXPECT_THAT(result.faults_that_hit_nothing,
                testing::ElementsAre(AppliedFault{12s, "expire-session", "broker-1"}));
  }
}

TEST(Runner, ReadingOneNodesLogDoesNotChangeTheRun) {
  const Scenario scenario = with_fault_on_leader("kill");
  std::vector<std::string> nodes;
  const RunOptions options{.log = [&](const LogLine& line) { nodes.emplace_back(line.node); },
                           .log_level = LogLevel::debug,
                           .log_node = "broker-2"};
  const std::uint64_t hash = run(scenario, 1).trace_hash;
  EXPECT_EQ(run(scenario, 1, options).trace_hash, hash);
  EXPECT_NE(run(scenario, 2).trace_hash, hash);
  EXPECT_THAT(nodes, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each("broker-2")));
}

}  // namespace
}  // namespace faultline::scenario
