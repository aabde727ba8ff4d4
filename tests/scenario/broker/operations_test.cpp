#include <gmock/gmock.h>

#include "core/wire/messages/create_partitions.hpp"
#include "core/wire/messages/delete_records.hpp"
#include "core/wire/messages/elect_leaders.hpp"
#include "tests/support/cluster_operations.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;
using wire::ElectionType;
using wire::ErrorCode;

ErrorCode grow(TestCluster& cluster, const wire::CreatePartitionsRequest::Topic& wanted,
               bool validate_only = false) {
  const wire::CreatePartitionsRequest request{{wanted}, 20s, validate_only};
  return cluster.call(cluster.controller(), request)->results.at(0).error_code;
}

ErrorCode elect(TestCluster& cluster, ElectionType type, const TopicPartition& partition) {
  wire::ElectLeadersRequest request{.election_type = type, .timeout_ms = 5s};
  request.topics.emplace().push_back({partition.topic, {partition.partition}});
  return cluster.call(cluster.controller(), request)->topics.at(0).partitions.at(0).error_code;
}

wire::DeleteRecordsResponse::Partition trim(TestCluster& cluster, const TopicPartition& partition,
                                            std::int64_t offset) {
  const wire::DeleteRecordsRequest request{{{partition.topic, {{0, Offset(offset)}}}}, 2s};
  return cluster.call(broker_1, request)->topics.at(0).partitions.at(0);
}

TEST(CreatePartitions, AddsToATopicThatGoesOnServing) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition();
  cluster.produce(orders, "a");
  EXPECT_EQ(grow(cluster, {"t", 2, {{{{broker_2, broker_1}}}}}), ErrorCode::none);
  EXPECT_EQ(cluster.leader_of({"t", 1}), broker_2);
  // More than one plan holds.
  EXPECT_EQ(grow(cluster, {"t", 600}), ErrorCode::none);
  cluster.run_for(1s);
  EXPECT_NE(cluster.leader_of({"t", 598}), cluster.leader_of({"t", 599}));
  EXPECT_EQ(cluster.produce({"t", 599}, "b"), ErrorCode::none);
  EXPECT_THAT(cluster.log_of(broker_2, orders), ElementsAre("a"));
}

TEST(CreatePartitions, RefusalsAndValidationChangeNothing) {
  TestCluster cluster(2);
  cluster.create_partition();
  EXPECT_EQ(grow(cluster, {"t", 1}), ErrorCode::invalid_partitions);
  EXPECT_EQ(grow(cluster, {"t", -1}), ErrorCode::invalid_partitions);
  EXPECT_EQ(grow(cluster, {"t", INT32_MAX}), ErrorCode::policy_violation);
  EXPECT_EQ(grow(cluster, {"u", 2}), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(grow(cluster, {"t", 2, {{{{broker_1}}}}}), ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(grow(cluster, {"t", 3, {{{{broker_1, broker_2}}}}}),
            ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(grow(cluster, {"t", 2}, true), ErrorCode::none);
  EXPECT_EQ(cluster.leader_of({"t", 1}), BrokerId());
}

TEST(ElectLeaders, ThePreferredReplicaLeadsAgainOnceItIsInSync) {
  TestCluster cluster(2, {.auto_leader_rebalance_enable = false});
  const auto orders = cluster.create_partition();
  EXPECT_EQ(elect(cluster, ElectionType::preferred, orders), ErrorCode::election_not_needed);
  cluster.process(broker_1).kill();
  cluster.run_until_led_by(orders, broker_2);
  EXPECT_EQ(elect(cluster, ElectionType::preferred, orders),
            ErrorCode::preferred_leader_not_available);
  cluster.process(broker_1).start();
  cluster.run_until_isr_has(orders, 2);
  EXPECT_EQ(elect(cluster, ElectionType::preferred, orders), ErrorCode::none);
  EXPECT_EQ(cluster.leader_of(orders), broker_1);
}

TEST(ElectLeaders, AnUncleanElectionGivesUpWhatOnlyTheDeadLeaderHad) {
  TestCluster cluster(3);
  const auto orders = cluster.create_partition_on({broker_1, broker_2});
  EXPECT_EQ(elect(cluster, ElectionType::unclean, orders), ErrorCode::election_not_needed);
  cluster.process(broker_2).kill();
  cluster.run_until_isr_has(orders, 1);
  cluster.process(broker_1).kill();
  cluster.run_until_led_by(orders, BrokerId());
  EXPECT_EQ(elect(cluster, ElectionType::unclean, orders),
            ErrorCode::eligible_leaders_not_available);
  cluster.process(broker_2).start();
  cluster.run_for(5s);
  ASSERT_EQ(cluster.leader_of(orders), BrokerId());
  EXPECT_EQ(elect(cluster, ElectionType::unclean, orders), ErrorCode::none);
  EXPECT_EQ(cluster.leader_of(orders), broker_2);
  EXPECT_EQ(cluster.unclean_elections(), 1);
}

TEST(DeleteRecords, TheNewStartHoldsAtTheNextLeaderAndAfterAKill) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition();
  for (const auto* value : {"a", "b", "c"}) cluster.produce(orders, value);
  const Duration asked = cluster.simulation().now();
  EXPECT_EQ(trim(cluster, orders, 2).low_watermark, Offset(2));
  EXPECT_LT(cluster.simulation().now() - asked, 100ms);
  cluster.process(broker_1).kill();
  cluster.run_until_led_by(orders, broker_2);
  EXPECT_EQ(fetch_at(cluster, broker_2, orders, 1).error_code, ErrorCode::offset_out_of_range);
  EXPECT_THAT(std::string(cluster.machine(broker_1)
                              .read_file("/data/log-start-offset-checkpoint")
                              ->flatten()
                              .text()),
              testing::HasSubstr("t 0 2"));
}

TEST(DeleteRecords, WaitsForLiveReplicasOnly) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition();
  cluster.produce(orders, "a");
  cluster.process(broker_2).pause();
  EXPECT_EQ(trim(cluster, orders, -1).error_code, ErrorCode::request_timed_out);
  cluster.run_until_isr_has(orders, 1);
  EXPECT_EQ(trim(cluster, orders, -1).low_watermark, Offset(1));
}

TEST(DeleteRecords, RefusesWhatKafkaRefuses) {
  TestCluster cluster(1);
  const auto orders = cluster.create_partition();
  const auto table = cluster.create_partition({{"cleanup.policy", "compact"}}, "table");
  EXPECT_EQ(trim(cluster, orders, 1).error_code, ErrorCode::offset_out_of_range);
  EXPECT_EQ(trim(cluster, orders, -2).error_code, ErrorCode::offset_out_of_range);
  EXPECT_EQ(trim(cluster, table, 0).error_code, ErrorCode::policy_violation);
  EXPECT_EQ(trim(cluster, {"__consumer_offsets"}, 0).error_code,
            ErrorCode::invalid_topic_exception);
}

}  // namespace
}  // namespace faultline
