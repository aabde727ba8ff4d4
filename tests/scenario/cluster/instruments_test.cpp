#include <gmock/gmock.h>

#include <set>

#include "scenarios/cluster/run.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::scenario {
namespace {

/// Twenty seconds of one partition that broker 1 leads, with 2 and 3 following.
RunResult run_with(std::string_view faults, const RunOptions& options = {}) {
  const std::string text = fmt::format(
      R"({{"duration": "20s", "topics": {{"orders": {{"assignment": [[1, 2, 3]]}}}},
        "cluster": {{"config": {{"auto.leader.rebalance.enable": false}}}},
        "producers": {{"app": {{"rate": 20}}}}, "faults": [{}]}})",
      faults);
  return run(load(text, "test")->scenario, 1, options);
}

TEST(AimedFault, StrikesTheSubjectOfItsMoment) {
  const RunResult result = run_with(R"(
      {"at": "1s", "on": "leader-change:orders-0", "after": "250ms", "kind": "pause",
       "target": "subject", "for": "1s"},
      {"at": "5s", "kind": "stop", "target": "broker-1"})");
  ASSERT_EQ(result.faults.size(), 2U);
  EXPECT_EQ(result.faults[1].target, "broker-2");
  EXPECT_GT(result.faults[1].at, 5250ms);
  EXPECT_LT(result.faults[1].at, 5300ms);
  EXPECT_LT(result.totals.ack_latency.max, 2s) << "it lasts one second from when it strikes";
  EXPECT_GT(result.totals.ack_latency.max, 900ms);
}

TEST(AimedFault, HitsNothingIfItsMomentComesTooLate) {
  const RunResult result = run_with(R"(
      {"at": "1s", "on": "isr-change", "within": "2s", "kind": "kill", "target": "subject"},
      {"at": "5s", "kind": "stop", "target": "broker-3"})");
  EXPECT_EQ(result.faults.size(), 1U);
  ASSERT_EQ(result.faults_that_hit_nothing.size(), 1U);
  EXPECT_EQ(result.faults_that_hit_nothing[0].at, 3s);
}

TEST(AimedFault, CanFallBetweenAWriteAndItsSync) {
  // The registration's end is a write in ZooKeeper, and nothing else is synced so early.
  const RunResult result = run_with(R"(
      {"at": "4s", "on": "disk-sync", "kind": "power-loss", "target": "subject", "for": "1s"},
      {"at": "4s", "kind": "expire-session", "target": "broker-3"})");
  ASSERT_EQ(result.faults.size(), 2U);
  EXPECT_THAT(result.faults[1].target, testing::StartsWith("zookeeper-"));
  EXPECT_LT(result.faults[1].at, 4100ms);
  EXPECT_TRUE(result.passed());
}

TEST(Depose, ForcesAnElectionWhileTheControllerLivesOn) {
  ProbeHits hits;
  const RunResult result =
      run_with(R"({"at": "2s", "kind": "depose", "target": "brokers"})", {.probes = &hits});
  EXPECT_TRUE(result.passed());
  EXPECT_EQ(result.faults.size(), 1U) << "two of the three have no seat to lose";
  EXPECT_EQ(hits["controller.finds-its-seat-gone"], 1U);
}

TEST(Perturb, ActsOnlyAtItsPointAndWhileItLasts) {
  const RunResult result = run_with(R"({"at": "2s", "for": "3s", "kind": "perturb",
      "target": "broker-3", "point": "broker.follower-fetch-waits", "latency": "400ms"})");
  EXPECT_TRUE(result.passed());
  EXPECT_GT(result.totals.ack_latency.max, 200ms);
  EXPECT_LT(result.totals.ack_latency.p50, 20ms);
}

TEST(Administrator, MakesAndDeletesTopicsBesideTheWorkload) {
  const auto loaded = load(R"({"duration": "20s", "topics": {"orders": {"replication_factor": 3}},
      "producers": {"app": {"rate": 20}}, "admin": {"every": "200ms"}})",
                           "test");
  std::set<std::string> said;
  const auto listen = [&](const LogLine& line) { said.emplace(line.text); };
  const RunResult result = run(
      loaded->scenario, 1, {.log = listen, .log_level = LogLevel::debug, .log_node = "harness"});
  EXPECT_TRUE(result.passed());
  EXPECT_EQ(result.totals.records.acked, 400);
  EXPECT_THAT(said,
              testing::IsSupersetOf({"creating a topic: answered", "deleting a topic: answered",
                                     "resetting offsets: answered"}));
}

TEST(Probes, DoNotChangeARun) {
  const std::string_view fault = R"({"at": "2s", "kind": "expire-session", "target": "broker-1"})";
  ProbeHits hits;
  EXPECT_EQ(run_with(fault, {.probes = &hits}).trace_hash, run_with(fault).trace_hash);
  EXPECT_EQ(hits["broker.session-expires"], 1U);
}

}  // namespace
}  // namespace faultline::scenario
