#include <gmock/gmock.h>

#include "core/wire/messages/delete_topics.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/list_partition_reassignments.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "tests/support/cluster_operations.hpp"
#include "tests/support/raw_client.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using wire::BrokerIds;
using wire::ErrorCode;

constexpr auto leader_rate = "leader.replication.throttled.rate";
constexpr auto follower_rate = "follower.replication.throttled.rate";

Properties throttled() {
  return {{"leader.replication.throttled.replicas", "*"},
          {"follower.replication.throttled.replicas", "*"}};
}

void run_until_on(TestCluster& cluster, const TopicPartition& partition,
                  const BrokerIds& replicas) {
  cluster.run_until([&] {
    return cluster.replicas_of(partition) == replicas &&
           cluster.isr_of(partition).size() == replicas.size();
  });
  cluster.run_for(1s);
}

/// The two of three brokers that are not the controller.
BrokerId bystander_of(TestCluster& cluster, int which) {
  return BrokerId(1 + (cluster.controller().value + which) % 3);
}

auto listed(TestCluster& cluster) {
  return cluster.call(cluster.controller(), wire::ListPartitionReassignmentsRequest{})->topics;
}

/// Broker 1 holds "a", and its move to `target` stands still until the throttle is lifted.
TopicPartition stall_a_move(TestCluster& cluster, const BrokerIds& target) {
  const auto orders = cluster.create_partition_on({broker_1}, throttled());
  cluster.produce(orders, "a");
  set_on_broker(cluster, "", leader_rate, "0");
  reassign(cluster, orders, target);
  cluster.run_for(2s);
  return orders;
}

TEST(Reassignment, MovesAPartitionAndItsLeadershipToBrokersThatJoinedLater) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition({{"min.insync.replicas", "2"}});
  cluster.produce(orders, "a");
  cluster.add(broker_3);
  cluster.add(broker_4);
  EXPECT_EQ(reassign(cluster, orders, {{broker_4, broker_3}}), ErrorCode::none);
  run_until_on(cluster, orders, {broker_4, broker_3});
  EXPECT_EQ(cluster.leader_of(orders), broker_4);
  EXPECT_EQ(cluster.produce(orders, "b"), ErrorCode::none);
  EXPECT_THAT(cluster.log_of(broker_3, orders), ElementsAre("a", "b"));
  EXPECT_THAT(cluster.log_of(broker_1, orders), IsEmpty());
  EXPECT_EQ(cluster.produce(orders, "c", TestAcks::all, broker_1),
            ErrorCode::not_leader_or_follower);
}

TEST(Reassignment, InvalidRequestsChangeNothing) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition();
  for (const BrokerIds& target : {BrokerIds{}, {broker_1, broker_1}, {broker_3}, {BrokerId(-1)}}) {
    EXPECT_EQ(reassign(cluster, orders, target), ErrorCode::invalid_replica_assignment);
  }
  EXPECT_EQ(reassign(cluster, orders, std::nullopt), ErrorCode::no_reassignment_in_progress);
  EXPECT_EQ(reassign(cluster, {"t", 1}, {{broker_1}}), ErrorCode::unknown_topic_or_partition);
  const BrokerId bystander = cluster.controller() == broker_1 ? broker_2 : broker_1;
  EXPECT_EQ(cluster.call(bystander, wire::AlterPartitionReassignmentsRequest{})->error_code,
            ErrorCode::not_controller);
  EXPECT_THAT(cluster.replicas_of(orders), ElementsAre(broker_1, broker_2));
}

TEST(Reassignment, RaisingTheReplicationFactorDoesNotStopWrites) {
  BrokerSettings settings;
  settings.topic_defaults.min_insync_replicas = 2;
  TestCluster cluster(3, settings);
  const auto orders = stall_a_move(cluster, {broker_1, broker_2, broker_3});
  EXPECT_EQ(cluster.produce(orders, "b"), ErrorCode::none);
  EXPECT_THAT(listed(cluster).at(0).partitions.at(0).adding_replicas,
              ElementsAre(broker_2, broker_3));
}

TEST(Reassignment, ItAndItsThrottleOutliveTheController) {
  TestCluster cluster(3);
  const auto orders = stall_a_move(cluster, {broker_2, broker_3});
  const BrokerId deposed = cluster.controller();
  cluster.process(deposed).kill();
  cluster.run_until([&] { return cluster.controller() != deposed; });
  cluster.process(deposed).start();
  cluster.run_for(10s);
  EXPECT_THAT(listed(cluster).at(0).partitions.at(0).removing_replicas, ElementsAre(broker_1));
  set_on_broker(cluster, "", leader_rate, std::nullopt);
  run_until_on(cluster, orders, {broker_2, broker_3});
  EXPECT_THAT(cluster.log_of(broker_3, orders), ElementsAre("a"));
  EXPECT_THAT(listed(cluster), IsEmpty());
}

TEST(Reassignment, ACancellationRestoresTheOrigin) {
  TestCluster cluster(2);
  const auto orders = stall_a_move(cluster, {broker_2});
  EXPECT_EQ(reassign(cluster, orders, std::nullopt), ErrorCode::none);
  EXPECT_THAT(cluster.replicas_of(orders), ElementsAre(broker_1));
  EXPECT_EQ(cluster.produce(orders, "b"), ErrorCode::none);
}

TEST(Reassignment, GoesWithItsTopic) {
  TestCluster cluster(2);
  stall_a_move(cluster, {broker_2});
  ASSERT_TRUE(
      cluster.call(cluster.controller(), wire::DeleteTopicsRequest{.topics = {{.name = "t"}}}));
  const auto successor = cluster.create_partition_on({broker_1});
  EXPECT_THAT(listed(cluster), IsEmpty());
  EXPECT_THAT(cluster.replicas_of(successor), ElementsAre(broker_1));
  EXPECT_THAT(cluster.log_of(broker_1, successor), IsEmpty());
}

TEST(Reassignment, ABrokerThatWasDownRemovesItsCopyOnItsReturn) {
  TestCluster cluster(3);
  const auto orders =
      cluster.create_partition_on({broker_1, broker_2}, {{"min.insync.replicas", "2"}});
  cluster.produce(orders, "a");
  cluster.process(broker_2).kill();
  cluster.run_until_isr_has(orders, 1);
  EXPECT_EQ(reassign(cluster, orders, {{broker_1, broker_3}}), ErrorCode::none);
  run_until_on(cluster, orders, {broker_1, broker_3});
  ASSERT_THAT(cluster.log_of(broker_2, orders), ElementsAre("a"));
  cluster.process(broker_2).start();
  cluster.run_for(5s);
  EXPECT_THAT(cluster.log_of(broker_2, orders), IsEmpty());
}

TEST(Reassignment, AReplicaThatIsAddedAgainGetsNoCreditForItsFormerLog) {
  TestCluster cluster(3);
  const BrokerId leader = bystander_of(cluster, 0);
  const BrokerId follower = bystander_of(cluster, 1);
  const auto orders = cluster.create_partition_on({leader, follower}, throttled());
  cluster.produce(orders, "a");
  set_on_broker(cluster, "", leader_rate, "0");
  cluster.run_for(1s);
  // Both changes wait behind one that the leader has yet to acknowledge, and reach it as one.
  cluster.process(leader).pause();
  set_on_broker(cluster, "", follower_rate, "1000");
  reassign(cluster, orders, {{leader}});
  cluster.run_for(1s);
  reassign(cluster, orders, {{leader, follower}});
  cluster.process(leader).resume();
  cluster.run_for(5s);
  EXPECT_THAT(cluster.log_of(follower, orders), IsEmpty());
  EXPECT_THAT(cluster.isr_of(orders), ElementsAre(leader));
}

TEST(Reassignment, AnIdlePartitionMovesAlthoughItsLeaderHearsOfItLast) {
  TestCluster cluster(3);
  const BrokerId leader = bystander_of(cluster, 0);
  const BrokerId follower = bystander_of(cluster, 1);
  const auto orders = cluster.create_partition_on({leader});
  {
    const sim::Fault silence = cluster.simulation().partition(
        {&cluster.machine(cluster.controller())}, {&cluster.machine(leader)});
    reassign(cluster, orders, {{follower}});
    cluster.run_for(2s);
  }
  run_until_on(cluster, orders, {follower});
  EXPECT_EQ(cluster.leader_of(orders), follower);
}

TEST(Reassignment, AWriteThatWaitsForARemovedReplicaSucceeds) {
  TestCluster cluster(3);
  const BrokerId follower = cluster.controller() == broker_2 ? broker_3 : broker_2;
  const auto orders = cluster.create_partition_on({broker_1, follower});
  cluster.process(follower).pause();
  wire::BatchBuilder batch;
  batch.add({.timestamp = WallTime(1s), .value = as_bytes("a")});
  RawClient producer(cluster);
  producer.send(wire::ProduceRequest{{}, -1, 5s, {{"t", {{0, batch.build().bytes()}}}}}, 9);
  cluster.run_for(1s);
  reassign(cluster, orders, {{broker_1}});
  const auto answer = producer.receive<wire::ProduceRequest>(9).value();
  EXPECT_EQ(answer.responses.at(0).partition_responses.at(0).error_code, ErrorCode::none);
}

TEST(Reassignment, ACoordinatorMovesWithItsPartition) {
  BrokerSettings settings;
  settings.groups.offsets_topic_num_partitions = settings.groups.offsets_topic_replication_factor =
      1;
  TestCluster cluster(1, settings);
  cluster.create_partition();
  ASSERT_TRUE(cluster.call(broker_1, wire::FindCoordinatorRequest{"g"}));
  cluster.add(broker_2, settings);
  ASSERT_TRUE(cluster.call(
      broker_1, wire::OffsetCommitRequest{.group_id = "g", .topics = {{"t", {{0, Offset(7)}}}}}));
  const TopicPartition offsets{std::string(offsets_topic), 0};
  reassign(cluster, offsets, {{broker_2}});
  run_until_on(cluster, offsets, {broker_2});
  const wire::OffsetFetchRequest fetch{"g"};
  EXPECT_EQ(cluster.call(broker_1, fetch)->error_code, ErrorCode::not_coordinator);
  EXPECT_EQ(cluster.call(broker_2, fetch)->topics.at(0).partitions.at(0).committed_offset,
            Offset(7));
}

class Throttling : public testing::TestWithParam<const char*> {};

TEST_P(Throttling, KeepsAMoveToItsRateAndLeavesOtherPartitionsAlone) {
  TestCluster cluster(2, {.replica_fetch_max_bytes = 20'000});
  const auto bulk = cluster.create_partition_on({broker_1}, throttled(), "bulk");
  const auto orders = cluster.create_partition(throttled());
  for (int batch = 0; batch < 100; ++batch) cluster.produce(bulk, std::string(9'900, 'x'));
  set_on_broker(cluster, "", GetParam(), "100000");
  const Duration began = cluster.simulation().now();
  reassign(cluster, bulk, {{broker_2}});
  for (int second = 0; second < 5; ++second) {
    cluster.run_for(1s);
    const Duration sent = cluster.simulation().now();
    EXPECT_EQ(cluster.produce(orders, "in sync"), ErrorCode::none);
    EXPECT_LT(cluster.simulation().now() - sent, 20ms);
  }
  cluster.run_until_led_by(bulk, broker_2);
  EXPECT_NEAR(to_seconds(cluster.simulation().now() - began), 10, 0.7);
}

INSTANTIATE_TEST_SUITE_P(OnEitherSide, Throttling, testing::Values(leader_rate, follower_rate));

TEST(Throttles, ABrokersOwnRatePrevailsOverTheDefaultUntilItIsRemoved) {
  using wire::ConfigSource;
  TestCluster cluster(1);
  const auto described = [&](const std::string& broker) {
    const wire::DescribeConfigsRequest request{
        {{wire::ResourceType::broker, broker, std::vector<std::string>{leader_rate}}}};
    const auto config = cluster.call(broker_1, request)->results.at(0).configs.at(0);
    return std::pair(config.value.value_or(""), config.config_source);
  };
  set_on_broker(cluster, "", leader_rate, "5");
  set_on_broker(cluster, "1", leader_rate, "7");
  EXPECT_EQ(set_on_broker(cluster, "1", leader_rate, "-1"), ErrorCode::invalid_request);
  EXPECT_EQ(set_on_broker(cluster, "one", leader_rate, "1"), ErrorCode::invalid_request);
  EXPECT_THAT(described("1"), testing::Pair("7", ConfigSource::dynamic_broker_config));
  set_on_broker(cluster, "1", leader_rate, std::nullopt);
  EXPECT_THAT(described("1"), testing::Pair("5", ConfigSource::dynamic_default_broker_config));
  EXPECT_EQ(described(""), described("1"));
}

}  // namespace
}  // namespace faultline
