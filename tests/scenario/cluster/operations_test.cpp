#include <gmock/gmock.h>

#include "scenarios/cluster/run.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::scenario {
namespace {

Scenario shop(const std::vector<std::string>& changes) {
  auto loaded = load(R"({"duration": "20s",
      "cluster": {"zookeepers": 1, "config": {"offsets.topic.num.partitions": 1}},
      "topics": {"orders": {"assignment": [[1, 2]]}},
      "producers": {"app": {"topic": "orders", "rate": 10, "size": "1kB", "keys": 20}},
      "groups": {"billing": {"topics": ["orders"], "config": {"metadata.max.age.ms": 2000}}}})",
                     "test", changes);
  if (!loaded) throw std::invalid_argument(loaded.error().message);
  return std::move(loaded->scenario);
}

/// A run that has to pass, with its state at the end.
Inspection operate(std::string_view operations, std::vector<std::string> changes = {}) {
  changes.push_back(fmt::format("operations=[{}]", operations));
  Inspection inspection = inspect(shop(changes), 1, 1h);
  for (const Violation& violation : inspection.result.violations)
    ADD_FAILURE() << violation.message;
  return inspection;
}

std::vector<std::string> holders_of(std::string_view topic, const Inspection& inspection) {
  std::vector<std::string> names;
  for (const BrokerState& broker : inspection.snapshot.brokers) {
    if (std::ranges::count(broker.replicas, topic, &ReplicaState::topic) > 0)
      names.push_back(broker.node.name);
  }
  return names;
}

Duration length_of(const AppliedOperation& operation) { return operation.ended - operation.at; }

TEST(Operations, AThrottledReassignmentTakesAsLongAsItsBytesNeed) {
  const Inspection moved =
      operate(R"({"at": "10s", "kind": "reassign", "replicas": [3, 2], "throttle": "30kB/s"})");
  EXPECT_THAT(holders_of("orders", moved), testing::ElementsAre("broker-2", "broker-3"));
  // It gains on 100 kB at 20 kB/s.
  EXPECT_GT(length_of(moved.result.operations.at(0)), 3s);
  EXPECT_LT(length_of(moved.result.operations.at(0)), 9s);
}

TEST(Operations, ACancelledReassignmentLeavesThePartitionWhereItWas) {
  const Inspection stayed = operate(R"({"at": "10s", "kind": "reassign", "replicas": [3],
      "throttle": "1kB/s", "cancel_after": "1s"})",
                                    {"replica.fetch.max.bytes=2000"});
  EXPECT_THAT(holders_of("orders", stayed), testing::ElementsAre("broker-1", "broker-2"));
}

TEST(Operations, OthersGoOnBesideAReassignmentButARetirementWaits) {
  const Inspection done = operate(R"(
      {"at": "10s", "kind": "reassign", "replicas": [3, 1], "throttle": "30kB/s"},
      {"at": "10s", "kind": "add-broker"},
      {"at": "10s", "kind": "retire-broker", "broker": "broker-1"})");
  const std::vector<AppliedOperation>& operations = done.result.operations;
  EXPECT_LT(operations.at(1).ended, operations.at(0).ended);
  EXPECT_GE(operations.at(2).at, operations.at(0).ended);
  EXPECT_THAT(holders_of("orders", done),
              testing::AllOf(testing::SizeIs(2), testing::Not(testing::Contains("broker-1"))));
  EXPECT_FALSE(done.snapshot.brokers.at(0).node.up);
}

TEST(Operations, AFaultMissesABrokerThatHasYetToBeAdded) {
  const Inspection done =
      operate(R"({"at": "10s", "kind": "add-broker"})",
              {R"(faults=[{"at": "1s", "kind": "kill", "target": "broker-4", "for": "1s"}])"});
  EXPECT_EQ(done.result.faults_that_hit_nothing.size(), 1U);
  EXPECT_TRUE(done.snapshot.brokers.at(3).node.up);
}

TEST(Operations, ARollingRestartGivesEachBrokerANewRegistration) {
  const Inspection before = inspect(shop({}), 1, 1s);
  const Inspection after = operate(R"({"at": "2s", "kind": "rolling-restart", "downtime": "1s"})");
  for (std::size_t broker = 0; broker < 3; ++broker) {
    EXPECT_GT(after.snapshot.brokers[broker].registration,
              before.snapshot.brokers[broker].registration);
  }
  EXPECT_EQ(after.result.totals.records.failed, 0);
}

TEST(Operations, AddedPartitionsAreWrittenAndRead) {
  const Inspection grown = operate(R"({"at": "2s", "kind": "add-partitions", "partitions": 3})",
                                   {"metadata.max.age.ms=1000"});
  EXPECT_EQ(grown.snapshot.groups.at(0).members.at(0).partitions.size(), 3U);
  EXPECT_EQ(grown.result.totals.records.consumed, grown.result.totals.records.sent);
}

TEST(Operations, ATopicLivesFromItsCreationToItsDeletion) {
  const Inspection done =
      operate(R"({"at": "5s", "kind": "create-topic", "topic": "refunds"},
                                     {"at": "15s", "kind": "delete-topic", "topic": "refunds"})",
              {R"(producers.late={"topic": "refunds", "rate": 10, "start": "4s", "stop": "14s"})"});
  EXPECT_EQ(done.result.topics.at(1).figures.records.acked, 100);
  EXPECT_GT(done.result.topics.at(1).figures.ack_latency.max, 900ms);
  EXPECT_THAT(holders_of("refunds", done), testing::IsEmpty());
}

TEST(Operations, AResetMakesAGroupReadWhatDeleteRecordsHasLeft) {
  const Inspection done = operate(R"({"at": "5s", "kind": "delete-records"},
      {"at": "10s", "kind": "reset-offsets", "group": "billing", "to": "earliest"})");
  EXPECT_NEAR(static_cast<double>(done.result.totals.records.redelivered), 50, 2);
}

TEST(Operations, AnElectionGivesAPartitionBackToItsFirstReplica) {
  const Inspection done =
      operate(R"({"at": "10s", "kind": "elect-leaders"})",
              {R"(faults=[{"at": "1s", "kind": "stop", "target": "broker-1", "for": "1s"}])"});
  EXPECT_EQ(done.snapshot.brokers.at(0).replicas.back().role, ReplicaRole::leader);
}

TEST(Operations, ANewSettingTakesEffect) {
  const Inspection done =
      operate(R"({"at": "10s", "kind": "set-config", "config": {"max.message.bytes": 500}})");
  EXPECT_NEAR(static_cast<double>(done.result.totals.records.failed), 100, 2);
}

TEST(Regions, AWriteWaitsForTheFurthestReplica) {
  const RunResult result = run(
      shop({R"(cluster.racks=["near", "far"])", "cluster.network.rack_latency.near.far=40ms"}), 1);
  EXPECT_TRUE(result.passed());
  EXPECT_GT(result.totals.ack_latency.p50, 80ms);
  EXPECT_LT(result.totals.ack_latency.p50, 100ms);
}

TEST(Regions, AGroupThatReadsFromItsOwnRackHalvesTheTrafficBetweenTwo) {
  std::vector<std::string> changes = {R"(cluster.racks=["near", "far"])", "groups.billing.rack=far",
                                      "producers.app.size=50kB"};
  const RunResult from_leader = run(shop(changes), 1);
  changes.emplace_back("replica.selector.class=RackAwareReplicaSelector");
  const RunResult from_follower = run(shop(changes), 1);
  EXPECT_TRUE(from_follower.passed());
  EXPECT_NEAR(static_cast<double>(from_follower.simulation.cross_rack_bytes) /
                  static_cast<double>(from_leader.simulation.cross_rack_bytes),
              0.5, 0.05);
}

TEST(Compaction, LeavesALateGroupLittleMoreThanTheLastRecordOfEachKey) {
  const RunResult result = run(shop({"cleanup.policy=compact", "segment.bytes=10000",
                                     "log.cleaner.backoff.ms=500", "groups.billing.start=19s"}),
                               1);
  EXPECT_TRUE(result.passed());
  EXPECT_EQ(result.totals.records.acked, 200);
  EXPECT_LT(result.totals.records.consumed, 60);
}

TEST(Zombie, IsFencedAndItsOpenTransactionAborted) {
  const RunResult result = run(
      shop({"transactional.id=app", "transaction.state.log.num.partitions=1",
            "isolation.level=read_committed", "producers.app.commit_every=2s",
            R"(faults=[{"at": "5s", "kind": "zombie", "target": "producer:app", "for": "3s"}])"}),
      1);
  EXPECT_TRUE(result.passed());
  EXPECT_EQ(result.transactions.unanswered, 1);
  EXPECT_GT(result.transactions.committed, 7);
  EXPECT_LT(result.totals.records.consumed, result.totals.records.acked);
}

}  // namespace
}  // namespace faultline::scenario
