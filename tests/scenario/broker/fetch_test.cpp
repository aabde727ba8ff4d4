#include "core/wire/messages/fetch.hpp"

#include <gmock/gmock.h>

#include "core/wire/messages/list_offsets.hpp"
#include "tests/support/test_cluster.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using wire::ErrorCode;

wire::FetchRequest fetch_from(const std::vector<TopicPartition>& partitions, Offset offset) {
  wire::FetchRequest request{.max_wait_ms = 500ms, .min_bytes = 1};
  for (const auto& [topic, index] : partitions) {
    request.topics.push_back(
        {topic, {{.partition = index, .fetch_offset = offset, .partition_max_bytes = 1 << 20}}});
  }
  return request;
}

wire::FetchResponse::Partition only_partition(const Result<wire::FetchResponse>& response) {
  return response->responses.at(0).partitions.at(0);
}

TEST(Fetch, AConsumerSeesOnlyWhatIsCommitted) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition();
  cluster.produce(orders, "committed");
  cluster.process(broker_2).pause();
  cluster.produce(orders, "not yet", TestAcks::leader);
  const auto fetched = only_partition(cluster.call(broker_1, fetch_from({orders}, Offset(0))));
  EXPECT_THAT(TestCluster::values_in(fetched.records), ElementsAre("committed"));
  EXPECT_EQ(fetched.high_watermark, Offset(1));
}

TEST(Fetch, AnEmptyFetchWaitsOutItsTime) {
  TestCluster cluster(1);
  const auto orders = cluster.create_partition();
  const Duration before = cluster.simulation().now();
  EXPECT_TRUE(
      only_partition(cluster.call(broker_1, fetch_from({orders}, Offset(0)))).records.empty());
  EXPECT_GE(cluster.simulation().now() - before, 499ms);
}

TEST(Fetch, BadPositionsAndEpochsGetKafkasErrors) {
  TestCluster cluster(1);
  const auto orders = cluster.create_partition();
  const auto error_of = [&](const wire::FetchRequest& request) {
    return only_partition(cluster.call(broker_1, request)).error_code;
  };
  EXPECT_EQ(error_of(fetch_from({orders}, Offset(1))), ErrorCode::offset_out_of_range);
  EXPECT_EQ(error_of(fetch_from({{"nowhere", 0}}, Offset(0))),
            ErrorCode::unknown_topic_or_partition);
  wire::FetchRequest early = fetch_from({orders}, Offset(0));
  early.topics[0].partitions[0].current_leader_epoch = LeaderEpoch(1);
  EXPECT_EQ(error_of(early), ErrorCode::unknown_leader_epoch);
}

TEST(Fetch, ASessionCarriesOnlyThePartitionsWithNews) {
  TestCluster cluster(1);
  const auto busy = cluster.create_partition({}, "busy");
  const auto idle = cluster.create_partition({}, "idle");
  wire::FetchRequest request = fetch_from({busy, idle}, Offset(0));
  request.session_epoch = wire::initial_fetch_session_epoch;
  const auto opened = cluster.call(broker_1, request);
  EXPECT_EQ(opened->responses.size(), 2U);

  wire::FetchRequest next = fetch_from({}, Offset(0));
  next.session_id = opened->session_id;
  next.session_epoch = 1;
  EXPECT_THAT(cluster.call(broker_1, next)->responses, IsEmpty());
  EXPECT_EQ(cluster.call(broker_1, next)->error_code, ErrorCode::invalid_fetch_session_epoch);

  cluster.produce(busy, "a");
  next.session_epoch = 2;
  const auto news = cluster.call(broker_1, next);
  ASSERT_EQ(news->responses.size(), 1U);
  EXPECT_THAT(TestCluster::values_in(only_partition(news).records), ElementsAre("a"));
}

TEST(Fetch, TheFirstBatchComesWholeWhateverTheLimits) {
  TestCluster cluster(1);
  const auto first = cluster.create_partition({}, "first");
  const auto second = cluster.create_partition({}, "second");
  cluster.produce(first, "a");
  cluster.produce(second, "b");
  wire::FetchRequest request = fetch_from({first, second}, Offset(0));
  request.max_bytes = 1;
  const auto response = cluster.call(broker_1, request);
  EXPECT_THAT(TestCluster::values_in(only_partition(response).records), ElementsAre("a"));
  EXPECT_TRUE(response->responses.at(1).partitions.at(0).records.empty());
}

TEST(Fetch, ANewLeaderGivesNoLatestOffsetUntilItsWatermarkIsCurrent) {
  TestCluster cluster(3);
  const auto orders = cluster.create_partition({{"min.insync.replicas", "2"}});
  cluster.produce(orders, "a");
  cluster.process(broker_3).kill();
  cluster.process(broker_1).kill();
  cluster.run_until_led_by(orders, broker_2);
  const auto latest = [&] {
    const wire::ListOffsetsRequest request{.topics = {{orders.topic, {{}}}}};
    return cluster.call(broker_2, request)->topics.at(0).partitions.at(0);
  };
  EXPECT_EQ(latest().error_code, ErrorCode::offset_not_available);
  cluster.process(broker_3).start();
  cluster.run_for(10s);
  EXPECT_EQ(latest().offset, Offset(1));
}

}  // namespace
}  // namespace faultline
