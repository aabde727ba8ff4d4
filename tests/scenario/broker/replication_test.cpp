#include <gmock/gmock.h>

#include "tests/support/test_cluster.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;
using wire::ErrorCode;

TEST(Replication, AnAcknowledgedRecordIsOnEveryReplica) {
  TestCluster cluster(3);
  const auto orders = cluster.create_partition();
  EXPECT_EQ(cluster.produce(orders, "a"), ErrorCode::none);
  for (const BrokerId broker : {broker_1, broker_2, broker_3}) {
    EXPECT_THAT(cluster.log_of(broker, orders), ElementsAre("a"));
  }
  EXPECT_EQ(cluster.produce(orders, "b", TestAcks::all, broker_2),
            ErrorCode::not_leader_or_follower);
}

TEST(Replication, ReturningLeaderDropsItsUnreplicatedTail) {
  TestCluster cluster(3);
  const auto orders = cluster.create_partition();
  sim::Fault isolation = cluster.isolate(broker_1);
  EXPECT_EQ(cluster.produce(orders, "doomed", TestAcks::leader), ErrorCode::none);
  cluster.run_until_led_by(orders, broker_2);
  EXPECT_EQ(cluster.produce(orders, "kept"), ErrorCode::none);
  isolation.heal();
  cluster.run_until_isr_has(orders, 3);
  EXPECT_THAT(cluster.log_of(broker_1, orders), ElementsAre("kept"));
}

TEST(Replication, AnIsrUnderItsMinimumRefusesWritesThatWantAll) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition({{"min.insync.replicas", "2"}});
  cluster.process(broker_2).kill();
  EXPECT_EQ(cluster.produce(orders, "unsure"), ErrorCode::request_timed_out);
  cluster.run_until_isr_has(orders, 1);
  EXPECT_EQ(cluster.produce(orders, "refused"), ErrorCode::not_enough_replicas);
  EXPECT_EQ(cluster.produce(orders, "taken", TestAcks::leader), ErrorCode::none);
  EXPECT_THAT(cluster.log_of(broker_1, orders), ElementsAre("unsure", "taken"));
}

TEST(Replication, AFollowerThatCannotFetchLeavesTheIsrAndReturns) {
  TestCluster cluster(3);
  const auto orders = cluster.create_partition();
  const BrokerId follower = cluster.controller() == broker_3 ? broker_2 : broker_3;
  sim::Fault cut =
      cluster.simulation().partition({&cluster.machine(broker_1)}, {&cluster.machine(follower)});
  cluster.produce(orders, "a", TestAcks::leader);
  cluster.run_for(29s);
  EXPECT_EQ(cluster.isr_of(orders).size(), 3U);
  cluster.run_until_isr_has(orders, 2);
  EXPECT_EQ(cluster.produce(orders, "b"), ErrorCode::none);
  cut.heal();
  cluster.run_until_isr_has(orders, 3);
  EXPECT_THAT(cluster.log_of(follower, orders), ElementsAre("a", "b"));
}

/// The last member of the ISR loses its disk, and is the first to return.
std::vector<std::string> log_after_the_last_replica_is_wiped(BehavesLike behaviour) {
  TestCluster cluster(2, {.behaves_like = behaviour});
  const auto orders = cluster.create_partition({{"min.insync.replicas", "2"}});
  EXPECT_EQ(cluster.produce(orders, "acknowledged"), ErrorCode::none);
  cluster.process(broker_2).stop();
  cluster.run_until_isr_has(orders, 1);
  cluster.machine(broker_1).wipe();
  cluster.process(broker_1).start();
  cluster.run_for(40s);
  cluster.process(broker_2).start();
  cluster.run_until_isr_has(orders, 2);
  return cluster.log_of(cluster.leader_of(orders), orders);
}

TEST(Replication, EligibleReplicasSaveWhatKafka3Loses) {
  EXPECT_THAT(log_after_the_last_replica_is_wiped(BehavesLike::faultline),
              ElementsAre("acknowledged"));
  EXPECT_THAT(log_after_the_last_replica_is_wiped(BehavesLike::kafka_3), testing::IsEmpty());
}

TEST(Replication, AfterEveryBrokerStopsUncleanlyTheLongestLogLeads) {
  TestCluster cluster(3);
  const auto orders = cluster.create_partition({{"min.insync.replicas", "3"}});
  cluster.produce(orders, "acknowledged");
  cluster.machine(broker_1).wipe();
  cluster.machine(broker_2).wipe();
  cluster.process(broker_3).kill();
  for (const BrokerId broker : {broker_1, broker_2, broker_3}) cluster.process(broker).start();
  cluster.run_until_led_by(orders, broker_3);
  cluster.run_until_isr_has(orders, 3);
  EXPECT_THAT(cluster.log_of(broker_1, orders), ElementsAre("acknowledged"));
}

TEST(Replication, AFollowerBehindTheLeadersRetentionStartsAfresh) {
  TestCluster cluster(2, {.log_retention_check_interval = 1s});
  const auto orders = cluster.create_partition({{"retention.ms", "5000"}});
  cluster.produce(orders, "old");
  cluster.process(broker_2).stop();
  cluster.run_until_isr_has(orders, 1);
  cluster.produce(orders, "missed");
  cluster.run_for(10s);
  cluster.produce(orders, "new");
  cluster.process(broker_2).start();
  cluster.run_until_isr_has(orders, 2);
  EXPECT_THAT(cluster.log_of(broker_2, orders), ElementsAre("new"));
}

TEST(Replication, ADivergedTailIsDroppedEvenIfRetentionHasTakenItsEpochFromTheLeader) {
  TestCluster cluster(3, {.log_retention_check_interval = 1s});
  const auto orders = cluster.create_partition({{"retention.ms", "5000"}});
  sim::Fault isolation = cluster.isolate(broker_1);
  cluster.produce(orders, "doomed", TestAcks::leader);
  cluster.run_until_led_by(orders, broker_2);
  cluster.produce(orders, "expires");
  cluster.run_for(10s);
  cluster.produce(orders, "kept");
  isolation.heal();
  cluster.run_until_isr_has(orders, 3);
  EXPECT_THAT(cluster.log_of(broker_1, orders), testing::Not(testing::Contains("doomed")));
}

}  // namespace
}  // namespace faultline
