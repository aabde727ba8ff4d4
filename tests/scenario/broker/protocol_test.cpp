#include <gmock/gmock.h>

#include "core/wire/compression.hpp"
#include "core/wire/messages/api_versions.hpp"
#include "core/wire/messages/delete_groups.hpp"
#include "core/wire/messages/delete_topics.hpp"
#include "core/wire/messages/describe_cluster.hpp"
#include "core/wire/messages/describe_groups.hpp"
#include "core/wire/messages/describe_log_dirs.hpp"
#include "core/wire/messages/describe_producers.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/incremental_alter_configs.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/metadata.hpp"
#include "tests/support/raw_client.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;
using wire::ErrorCode;

wire::FetchRequest fetching(const TopicPartition& from) {
  return {.topics = {{from.topic, {{.fetch_offset = Offset(0), .partition_max_bytes = 1 << 20}}}}};
}

TEST(Protocol, TheAdvertisedVersionsAreTheDocumentedOnes) {
  TestCluster cluster(1);
  RawClient client(cluster);
  const auto response = client.call(wire::ApiVersionsRequest{}, 0);
  std::string advertised;
  for (const auto& [key, min, max] : response->api_keys) {
    advertised += fmt::format("{}:{}-{} ", static_cast<int>(key), min, max);
  }
  EXPECT_EQ(advertised,
            "0:0-9 1:4-12 2:1-7 3:0-12 8:2-8 9:1-7 10:0-3 11:0-7 12:0-4 13:0-4 14:0-5 15:0-5 "
            "16:0-4 18:0-3 19:2-7 20:1-6 21:0-2 22:0-4 23:2-4 24:0-3 25:0-3 26:0-3 27:0-1 28:0-3 "
            "32:1-4 33:0-2 35:1-2 37:0-3 42:0-2 43:0-2 44:0-1 45:0-0 46:0-0 47:0-0 60:0-0 61:0-0 "
            "65:0-0 66:0-0 ");
}

TEST(Protocol, ANewerApiVersionsIsToldWhatToAskForAndAnOldProduceIsDropped) {
  TestCluster cluster(1);
  RawClient client(cluster);
  client.send(wire::ApiVersionsRequest{}, 9);
  const auto response = client.receive<wire::ApiVersionsRequest>(0);
  EXPECT_EQ(response->error_code, ErrorCode::unsupported_version);
  EXPECT_EQ(response->api_keys.at(0).max_version, 3);
  EXPECT_FALSE(client.call(wire::ProduceRequest{}, 2));
}

TEST(Protocol, ZstdNeedsProduce7AndOnAZstdTopicFetch10) {
  TestCluster cluster(1);
  const auto orders = cluster.create_partition({{"compression.type", "zstd"}});
  RawClient client(cluster);
  const auto request = producing(orders, batch_of("a", CompressionType::zstd).bytes());
  EXPECT_EQ(error_of(client.call(request, 6)), ErrorCode::unsupported_compression_type);
  EXPECT_EQ(error_of(client.call(request, 7)), ErrorCode::none);
  EXPECT_EQ(client.call(fetching(orders), 9)->responses.at(0).partitions.at(0).error_code,
            ErrorCode::unsupported_compression_type);
  EXPECT_THAT(TestCluster::values_in(
                  client.call(fetching(orders), 10)->responses.at(0).partitions.at(0).records),
              ElementsAre("a"));
}

TEST(Protocol, OnlyReadCommittedGetsAListOfAbortedTransactions) {
  TestCluster cluster(1);
  const auto orders = cluster.create_partition();
  cluster.produce(orders, "a");
  wire::FetchRequest request = fetching(orders);
  const auto fetch = [&] {
    return cluster.call(broker_1, request)->responses.at(0).partitions.at(0);
  };
  EXPECT_FALSE(fetch().aborted_transactions);
  request.isolation_level = wire::IsolationLevel::read_committed;
  EXPECT_THAT(fetch().aborted_transactions, testing::Optional(testing::IsEmpty()));
  EXPECT_EQ(fetch().last_stable_offset, Offset(1));
}

TEST(Protocol, TheControllersMetadataShowsWhatItHasJustConfirmed) {
  TestCluster cluster(3);
  const auto topics = [&] {
    return cluster.call(cluster.controller(), wire::MetadataRequest{})->topics;
  };
  ASSERT_TRUE(
      cluster.call(cluster.controller(), wire::CreateTopicsRequest{.topics = {{"t", 700, 3}}}));
  EXPECT_EQ(topics().at(0).partitions.size(), 700U);
  ASSERT_TRUE(
      cluster.call(cluster.controller(), wire::DeleteTopicsRequest{.topics = {{.name = "t"}}}));
  EXPECT_THAT(topics(), testing::IsEmpty());
}

TEST(Protocol, ABrokerDescribesItsClusterLogsAndProducers) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition();
  const auto batch = batch_of("a", CompressionType::none, {ProducerId(7), ProducerEpoch(2), 0});
  ASSERT_TRUE(cluster.call(broker_1, producing(orders, batch.bytes())));

  const auto described = cluster.call(broker_2, wire::DescribeClusterRequest{});
  EXPECT_EQ(described->controller_id, cluster.controller());
  EXPECT_EQ(described->brokers.at(1).host, "broker-2");

  const auto directory = cluster.call(broker_2, wire::DescribeLogDirsRequest{})->results.at(0);
  EXPECT_EQ(directory.log_dir, "/data");
  EXPECT_EQ(directory.topics.at(0).partitions.at(0).partition_size, std::ssize(batch.bytes()));
  const wire::DescribeLogDirsRequest other{{{{"t", {1}}}}};
  EXPECT_THAT(cluster.call(broker_2, other)->results.at(0).topics, testing::IsEmpty());

  const auto partitions =
      cluster.call(broker_2, wire::DescribeProducersRequest{{{"t", {0, 0, 1}}}})
          ->topics.at(0)
          .partitions;
  EXPECT_THAT(
      partitions.at(0).active_producers,
      ElementsAre(wire::DescribeProducersResponse::Producer{ProducerId(7), 2, 0, WallTime(1s)}));
  EXPECT_EQ(partitions.at(1).error_code, ErrorCode::unknown_topic_or_partition);
}

TEST(Protocol, BrokersMakeTheirChroot) {
  TestCluster cluster(2, {.zookeeper_chroot = "/teams/kafka"});
  EXPECT_EQ(cluster.produce(cluster.create_partition(), "a"), ErrorCode::none);
}

class BadInput : public testing::Test {
 public:
  /// Whatever a test sent, the broker serves its other clients as before.
  void TearDown() override { EXPECT_EQ(cluster.produce(orders, "still here"), ErrorCode::none); }

  TestCluster cluster{1};
  TopicPartition orders = cluster.create_partition();
  RawClient client{cluster};
};

TEST_F(BadInput, AnOversizedFrameIsDroppedOnItsLengthAlone) {
  client.socket.send("GET / HTTP/1.1\r\n");
  EXPECT_TRUE(client.is_dropped_within(1s));
}

TEST_F(BadInput, ARequestThatEndsEarlyCostsItsConnection) {
  const Bytes whole =
      wire::encode_request(producing(orders, batch_of("a").bytes()), 7, 1, "c").flatten();
  for (std::size_t size = 0; size < whole.size() - 4; size += 3) {
    RawClient cut_short(cluster, fmt::format("cut-{}", size));
    ByteWriter frame;
    frame.put(static_cast<std::int32_t>(size));
    frame.append(whole.view().subspan(4, size));
    cut_short.socket.connection->send(frame.finish());
    EXPECT_TRUE(cut_short.is_dropped_within(1s)) << size;
  }
}

TEST_F(BadInput, ARequestOfTooManyElementsIsDropped) {
  wire::DescribeProducersRequest request{{{"t", std::vector<std::int32_t>(199'999)}}};
  EXPECT_EQ(client.call(request, 0)->topics.at(0).partitions.size(), 1U);
  request.topics[0].partition_indexes.push_back(0);
  EXPECT_FALSE(client.call(request, 0));
}

TEST_F(BadInput, AnIllegalTopicNameIsToldFromAnUnknownOne) {
  const wire::IncrementalAlterConfigsRequest change{{{wire::ResourceType::topic, "a b"}}};
  EXPECT_EQ(client.call(change, 1)->responses.at(0).error_code, ErrorCode::invalid_topic_exception);
  const auto producers = client.call(wire::DescribeProducersRequest{{{"a b", {0}}}}, 0);
  EXPECT_EQ(producers->topics.at(0).partitions.at(0).error_code,
            ErrorCode::invalid_topic_exception);
}

TEST_F(BadInput, ARepeatedPartitionOrTopicIsRefusedOnce) {
  const wire::ListOffsetsRequest listing{.topics = {{orders.topic, {{0}, {0}}}}};
  EXPECT_THAT(client.call(listing, 7)->topics.at(0).partitions,
              ElementsAre(wire::ListOffsetsResponse::Partition{0, ErrorCode::invalid_request}));
  const auto deleted =
      client.call(wire::DeleteTopicsRequest{.topics = {{orders.topic}, {orders.topic}}}, 6);
  ASSERT_EQ(deleted->responses.size(), 1U);
  EXPECT_EQ(deleted->responses[0].error_code, ErrorCode::invalid_request);
}

TEST_F(BadInput, AGroupIsDescribedForTenRepeatsAndDeletedOnce) {
  const std::vector<std::string> repeated(1000, "billing");
  EXPECT_EQ(client.call(wire::DescribeGroupsRequest{repeated}, 5)->groups.size(), 11U);
  EXPECT_EQ(client.call(wire::DeleteGroupsRequest{repeated}, 2)->results.size(), 1U);
}

TEST_F(BadInput, BadBatchesCostOnlyTheirRequest) {
  const auto produce = [&](const Bytes& batch) {
    return error_of(client.call(producing(orders, batch), 9));
  };
  std::string flipped(batch_of("a").bytes().text());
  flipped.back() ^= 1;
  EXPECT_EQ(produce(Bytes::copy_of(flipped)), ErrorCode::corrupt_message);
  EXPECT_EQ(produce(batch_of("a").bytes().slice(0, wire::batch_header_size)),
            ErrorCode::invalid_record);
  EXPECT_EQ(
      produce(batch_of(std::string(wire::max_inflated_size, 'x'), CompressionType::zstd).bytes()),
      ErrorCode::invalid_record);
  EXPECT_EQ(produce(batch_of("a").bytes()), ErrorCode::none);
}

TEST_F(BadInput, TheLongestStringsAreEchoedAndLongerOnesRefused) {
  const std::string longest(INT16_MAX, 'x');
  client.client_id = longest;
  const wire::CreateTopicsRequest request{
      .topics = {{.name = longest},
                 {.name = "named", .configs = {{longest, ""}}},
                 {.name = "null", .configs = {{longest}}},
                 {.name = "valued", .configs = {{"confluent.x", longest}}}}};
  const auto response = client.call(request, 2);
  ASSERT_EQ(response->topics.size(), 4U);
  for (const auto& topic : response->topics) EXPECT_NE(topic.error_code, ErrorCode::none);
  EXPECT_FALSE(client.call(wire::CreateTopicsRequest{.topics = {{.name = longest + "x"}}}, 7));
}

TEST_F(BadInput, AClientThatDoesNotReadIsServedNoFurther) {
  cluster.produce(orders, std::string(500'000, 'x'));
  client.socket.connection->set_reading(false);
  for (int i = 0; i < 100; ++i) client.send(fetching(orders), 11);
  client.send(producing(orders, batch_of("behind the fetches").bytes()), 9);
  cluster.run_for(11min);
  EXPECT_EQ(cluster.log_of(broker_1, orders).size(), 1U);
  client.socket.connection->set_reading(true);
  EXPECT_TRUE(client.is_dropped_within(1s));
}

TEST_F(BadInput, IdleUnfinishedAndParkedConnectionsAreClosedInTheEnd) {
  RawClient unfinished(cluster, "unfinished");
  unfinished.socket.send(std::string_view("\1\0\0\0 and no more", 16));
  RawClient parked(cluster, "parked");
  wire::FetchRequest patient = fetching(orders);
  patient.min_bytes = 1;
  patient.max_wait_ms = 24h;
  parked.send(patient, 11);
  EXPECT_FALSE(client.is_dropped_within(9min));
  for (RawClient* each : {&client, &unfinished, &parked})
    EXPECT_TRUE(each->is_dropped_within(2min));
}

TEST(Protocol, ClientsPastMaxConnectionsAreTurnedAway) {
  // The controller's own connection counts.
  TestCluster cluster(1, {.max_connections = 2});
  RawClient first(cluster, "first");
  EXPECT_TRUE(first.call(wire::MetadataRequest{}, 12));
  EXPECT_FALSE(RawClient(cluster, "second").call(wire::MetadataRequest{}, 12));
}

}  // namespace
}  // namespace faultline
