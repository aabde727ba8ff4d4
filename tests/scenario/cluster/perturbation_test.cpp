#include <gmock/gmock.h>

#include "scenarios/cluster/run.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::scenario {
namespace {

/// ZooKeeper changes its leader and takes writes, the coordinator moves, and the group rebalances.
constexpr std::string_view eventful = R"({
  "duration": "15s",
  "cluster": {"config": {"offsets.topic.num.partitions": 1, "min.insync.replicas": 2}},
  "topics": {"orders": {"partitions": 2, "replication_factor": 3}},
  "producers": {"app": {"rate": 10, "keys": 10}},
  "groups": {"billing": {"consumers": 2, "restart_every": "10s",
                         "config": {"auto.commit.interval.ms": 500}}},
  "faults": [{"at": "1s", "kind": "kill", "target": "zookeeper-leader", "for": "2s"},
             {"at": "4s", "kind": "stop", "target": "coordinator:billing", "for": "3s"}]
})";

TEST(Perturbation, EachPointOfZooKeeperGroupsAndClientsIsFeltAndSurvived) {
  const Scenario unperturbed = load(eventful, "test")->scenario;
  const auto run_with = [&](const char* point) {
    Scenario scenario = unperturbed;
    scenario.faults.insert(
        scenario.faults.begin(),
        {.kind = FaultKind::perturb,
         .targets = {{TargetKind::brokers}, {TargetKind::zookeepers}, {TargetKind::clients}},
         .lasts = scenario.duration,
         .latency = 1s,
         .probability = 1,
         .point = point});
    return run(scenario, 1);
  };
  const std::uint64_t plain_hash = run_with("no such point").trace_hash;
  for (const char* point :
       {"broker.coordinator-is-unavailable", "broker.group-load-is-slow",
        "broker.group-write-times-out", "broker.zookeeper-connection-drops",
        "consumer.assignor-is-slow", "consumer.commit-is-delayed",
        "consumer.connection-drops-after-commit", "consumer.joins-unasked",
        "producer.connection-drops", "producer.metadata-is-refreshed",
        "zookeeper.commit-is-delayed", "zookeeper.proposal-is-delayed", "zookeeper.reply-is-lost",
        "zookeeper.snapshot-is-early", "zookeeper.snapshot-replaces-diff"}) {
    SCOPED_TRACE(point);
    const RunResult result = run_with(point);
    EXPECT_TRUE(result.passed()) << result.violations[0].message;
    EXPECT_NE(result.trace_hash, plain_hash);
  }
}

}  // namespace
}  // namespace faultline::scenario
