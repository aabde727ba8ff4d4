#include <gmock/gmock.h>

#include "core/wire/messages/add_partitions_to_txn.hpp"
#include "core/wire/messages/delete_records.hpp"
#include "core/wire/messages/end_txn.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/init_producer_id.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "tests/support/cluster_operations.hpp"
#include "tests/support/raw_client.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;
using wire::ErrorCode;

void write(TestCluster& cluster, const TopicPartition& partition,
           std::initializer_list<std::pair<std::string_view, std::string_view>> records) {
  wire::BatchBuilder batch;
  for (const auto& [key, value] : records) {
    batch.add({.timestamp = WallTime(1s), .key = as_bytes(key), .value = as_bytes(value)});
  }
  const wire::ProduceRequest request{
      .acks = -1,
      .timeout_ms = 5s,
      .topic_data = {{partition.topic, {{0, batch.build().bytes()}}}}};
  const auto response = cluster.call(cluster.leader_of(partition), request);
  EXPECT_EQ(response->responses.at(0).partition_responses.at(0).error_code, ErrorCode::none);
}

/// Broker 1 leads in rack "near", and broker 2 follows in rack "far".
class TwoRacks : public testing::Test {
 public:
  static BrokerSettings in_rack(const std::string& rack) {
    BrokerSettings settings;
    settings.broker_rack = rack;
    settings.replica_selector_class = "org.apache.kafka.common.replica.RackAwareReplicaSelector";
    settings.replica_lag_time_max = 2s;
    settings.transactions.state_log_num_partitions = 1;
    settings.transactions.state_log_replication_factor = 2;
    return settings;
  }
  TwoRacks() {
    cluster.add(broker_2, in_rack("far"));
    cluster.create_partition();
    cluster.produce(orders, "a");
  }

  TestCluster cluster{1, in_rack("near")};
  TopicPartition orders{"t", 0};
};

TEST_F(TwoRacks, TheLeaderSendsAConsumerToTheFollowerInItsRack) {
  const auto sent = fetch_at(cluster, broker_1, orders, 0, {.rack_id = "far"});
  EXPECT_EQ(sent.preferred_read_replica, broker_2);
  EXPECT_TRUE(sent.records.empty());
  for (const auto* rack : {"near", "elsewhere", ""}) {
    EXPECT_FALSE(fetch_at(cluster, broker_1, orders, 0, {.rack_id = rack}).records.empty());
  }
}

TEST_F(TwoRacks, AFollowerServesARecordMomentsAfterItIsCommitted) {
  cluster.produce(orders, "b");
  const Duration committed = cluster.simulation().now();
  const auto fetched = fetch_at(cluster, broker_2, orders, 1, {.max_wait_ms = 5s, .min_bytes = 1});
  EXPECT_THAT(TestCluster::values_in(fetched.records), ElementsAre("b"));
  EXPECT_LT(cluster.simulation().now() - committed, 20ms);
  EXPECT_EQ(fetch_at(cluster, broker_2, orders, 3).error_code, ErrorCode::offset_out_of_range);
}

TEST_F(TwoRacks, ASessionRepeatsTheWatermarkToOneThatHadToTruncate) {
  RawClient fetcher(cluster);
  wire::FetchRequest request{.session_epoch = wire::initial_fetch_session_epoch};
  auto& wanted = wire::partitions_of(request.topics, orders.topic).emplace_back();
  wanted = {.fetch_offset = Offset(5), .last_fetched_epoch = LeaderEpoch(0)};
  const auto diverged = fetcher.call(request, 12).value();
  wanted.fetch_offset =
      diverged.responses.at(0).partitions.at(0).diverging_epoch.value().end_offset;

  request.session_id = diverged.session_id;
  ++request.session_epoch;
  const auto next = fetcher.call(request, 12).value();
  ASSERT_EQ(next.responses.size(), 1U);
  EXPECT_EQ(next.responses[0].partitions.at(0).high_watermark, Offset(1));
}

TEST_F(TwoRacks, AFollowerOutsideTheIsrGetsNoConsumers) {
  cluster.process(broker_2).pause();
  cluster.produce(orders, "b", TestAcks::leader);
  cluster.run_until_isr_has(orders, 1);
  EXPECT_EQ(fetch_at(cluster, broker_1, orders, 0, {.rack_id = "far"}).preferred_read_replica,
            BrokerId());
}

TEST_F(TwoRacks, ReadCommittedWaitsAtAnOpenTransactionAndThenNamesItAsAborted) {
  const wire::FindCoordinatorRequest find{"tx", wire::CoordinatorType::transaction};
  ASSERT_TRUE(cluster.call(broker_1, find));
  cluster.run_for(2s);
  const BrokerId coordinator = cluster.call(broker_1, find)->node_id;
  const ProducerId id =
      cluster.call(coordinator, wire::InitProducerIdRequest{"tx", 60s})->producer_id;
  const ProducerEpoch epoch(0);
  ASSERT_TRUE(
      cluster.call(coordinator, wire::AddPartitionsToTxnRequest{"tx", id, epoch, {{"t", {0}}}}));
  wire::BatchBuilder batch;
  batch.add({.timestamp = WallTime(1s), .value = as_bytes("undone")});
  const Bytes records = batch.build({id, epoch, 0, true}).bytes();
  ASSERT_TRUE(cluster.call(broker_1, wire::ProduceRequest{"tx", -1, 5s, {{"t", {{0, records}}}}}));

  const wire::FetchRequest committed{
      .max_wait_ms = 2s, .min_bytes = 1, .isolation_level = IsolationLevel::read_committed};
  const wire::ListOffsetsRequest latest{.isolation_level = IsolationLevel::read_committed,
                                        .topics = {{"t", {{}}}}};
  EXPECT_EQ(cluster.call(broker_1, latest)->topics.at(0).partitions.at(0).offset, Offset(1));
  for (const BrokerId broker : {broker_1, broker_2}) {
    const auto held = fetch_at(cluster, broker, orders, 1, committed);
    EXPECT_TRUE(held.records.empty());
    EXPECT_EQ(held.high_watermark, Offset(2));
  }

  ASSERT_TRUE(cluster.call(coordinator, wire::EndTxnRequest{"tx", id, epoch, false}));
  const Duration ended = cluster.simulation().now();
  for (const BrokerId broker : {broker_2, broker_1}) {
    const auto released = fetch_at(cluster, broker, orders, 1, committed);
    EXPECT_EQ(released.last_stable_offset, Offset(3));
    EXPECT_THAT(released.aborted_transactions.value(),
                ElementsAre(wire::FetchResponse::AbortedTransaction{id, Offset(1)}));
  }
  EXPECT_LT(cluster.simulation().now() - ended, 100ms);
}

TEST(Reading, WithoutTheSelectorAFollowerServesNoConsumer) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition();
  EXPECT_EQ(fetch_at(cluster, broker_2, orders, 0).error_code, ErrorCode::not_leader_or_follower);
}

TEST(Reading, ANewReplicaCopiesALogThatStartsInsideABatch) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition_on({broker_1});
  write(cluster, orders, {{"k", "a"}, {"k", "b"}, {"k", "c"}});
  ASSERT_TRUE(cluster.call(broker_1, wire::DeleteRecordsRequest{{{"t", {{0, Offset(1)}}}}, 2s}));
  reassign(cluster, orders, {{broker_2}});
  cluster.run_until_led_by(orders, broker_2);
  const auto fetched = fetch_at(cluster, broker_2, orders, 1);
  EXPECT_EQ(fetched.log_start_offset, Offset(1));
  EXPECT_THAT(TestCluster::values_in(fetched.records), testing::Contains("c"));
}

TEST(Reading, ANewReplicaCopiesACompactedLogAndServesAReadFromInsideAGap) {
  TestCluster cluster(2, {.log_cleaner_backoff = 1s});
  const auto table = cluster.create_partition_on({broker_1}, {{"cleanup.policy", "compact"},
                                                              {"segment.bytes", "300"},
                                                              {"min.cleanable.dirty.ratio", "0"}});
  write(cluster, table, {{"first", "kept"}});
  for (int version = 0; version < 20; ++version) write(cluster, table, {{"k", "replaced"}});
  write(cluster, table, {{"k", "last"}});
  for (int filler = 0; filler < 5; ++filler)
    write(cluster, table, {{std::to_string(filler), "filler"}});
  cluster.run_for(10s);
  reassign(cluster, table, {{broker_2}});
  cluster.run_until_led_by(table, broker_2);
  EXPECT_THAT(cluster.log_of(broker_2, table), testing::Not(testing::Contains("replaced")));
  const auto fetched = fetch_at(cluster, broker_2, table, 10);
  EXPECT_EQ(fetched.high_watermark, Offset(27));
  EXPECT_EQ(TestCluster::values_in(fetched.records).at(0), "last");
}

}  // namespace
}  // namespace faultline
