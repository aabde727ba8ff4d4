#include "core/client/admin/admin.hpp"

#include <gmock/gmock.h>

#include "core/wire/messages/delete_topics.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "tests/support/fake_cluster.hpp"

namespace faultline::client {
namespace {

using wire::ErrorCode;

class Administering : public testing::Test {
 protected:
  template <class T>
  AdminResult<T> await(const std::function<Handle(Callback<AdminResult<T>>)>& start) {
    return cluster.client.await<AdminResult<T>>(start, 2min);
  }

  FakeCluster cluster{2};
  Admin admin{cluster.client.runtime(), cluster.settings()};
};

TEST_F(Administering, CreationFollowsTheControllerAndReportsEachTopic) {
  cluster.broker(1).on<wire::CreateTopicsRequest>([&](const auto& /*request*/) {
    cluster.controller = BrokerId(2);
    return wire::CreateTopicsResponse{
        .topics = {{.name = "old", .error_code = ErrorCode::topic_already_exists},
                   {.name = "new", .error_code = ErrorCode::not_controller}}};
  });
  cluster.broker(2).on<wire::CreateTopicsRequest>([](const wire::CreateTopicsRequest& request) {
    EXPECT_EQ(request.topics.size(), 1);
    return wire::CreateTopicsResponse{.topics = {{.name = request.topics[0].name}}};
  });
  const auto outcomes = *await<Admin::TopicOutcomes>(
      [&](auto done) { return admin.create_topics({{"old"}, {"new"}}, std::move(done)); });
  ASSERT_EQ(outcomes.size(), 2);
  EXPECT_EQ(outcomes[0].error, ErrorCode::topic_already_exists);
  EXPECT_EQ(outcomes[1].name, "new");
  EXPECT_EQ(outcomes[1].error, ErrorCode::none);
}

TEST_F(Administering, DeletionWaitsForAControllerAndSuitsAnOlderOne) {
  cluster.controller = BrokerId();
  const Handle election = cluster.simulation.after(5s, [&] { cluster.controller = BrokerId(3); });
  cluster.broker(3).on<wire::DeleteTopicsRequest>(
      [](const wire::DeleteTopicsRequest& request) {
        return wire::DeleteTopicsResponse{.responses = {{.name = request.topic_names.at(0)}}};
      },
      4);
  const auto outcomes = *await<Admin::TopicOutcomes>(
      [&](auto done) { return admin.delete_topics({"orders"}, std::move(done)); });
  EXPECT_EQ(outcomes.at(0).name, "orders");
}

TEST_F(Administering, ACallThatCannotSucceedTimesOutAndNamesItsObstacle) {
  cluster.broker(1).shut_down();
  const auto result = await<Admin::TopicOutcomes>(
      [&](auto done) { return admin.delete_topics({"orders"}, std::move(done)); });
  EXPECT_EQ(result.error().code, ErrorCode::request_timed_out);
  EXPECT_THAT(result.error().message, testing::HasSubstr("NETWORK_EXCEPTION"));
}

TEST_F(Administering, DescribesTheClusterAndItsTopics) {
  const auto described = *await<ClusterDescription>(
      [&](auto done) { return admin.describe_cluster(std::move(done)); });
  EXPECT_EQ(described.cluster_id, "fake");
  EXPECT_EQ(described.brokers.size(), 3);

  const auto topics = *await<Admin::TopicDescriptions>([&](auto done) {
    return admin.describe_topics(std::vector<std::string>{"orders", "missing"}, std::move(done));
  });
  EXPECT_EQ(topics.at(0).partitions.size(), 2);
  EXPECT_EQ(topics.at(1).error_code, ErrorCode::unknown_topic_or_partition);
}

TEST_F(Administering, ABrokersSettingsComeFromThatBroker) {
  cluster.broker(3).on<wire::DescribeConfigsRequest>([](const auto& /*request*/) {
    return wire::DescribeConfigsResponse{.results = {{.configs = {{"broker.id", "3"}}}}};
  });
  const auto configs = *await<Admin::Configs>([&](auto done) {
    return admin.describe_configs(wire::ResourceType::broker, "3", std::move(done));
  });
  EXPECT_EQ(configs.at(0).value, "3");
}

TEST_F(Administering, OffsetsComeFromEachLeaderOnceItCanTell) {
  cluster.partitions[1].move_to(BrokerId(2));
  for (FakeBroker& broker : cluster.brokers()) {
    broker.on<wire::ListOffsetsRequest>([&](const wire::ListOffsetsRequest& request) {
      const bool can_tell = broker.id() == BrokerId(1) || cluster.simulation.now() > 1s;
      const wire::ListOffsetsResponse::Partition answer{
          .partition_index = request.topics.at(0).partitions.at(0).partition_index,
          .error_code = can_tell ? ErrorCode::none : ErrorCode::offset_not_available,
          .offset = Offset(can_tell ? 10 * broker.id().value : -1)};
      return wire::ListOffsetsResponse{.topics = {{"orders", {answer}}}};
    });
  }
  const auto offsets = *await<Admin::ListedOffsets>([&](auto done) {
    return admin.list_offsets({{"orders", 0}, {"orders", 1}}, wire::latest_timestamp,
                              std::move(done));
  });
  EXPECT_EQ(offsets.at({"orders", 0}).offset, Offset(10));
  EXPECT_EQ(offsets.at({"orders", 1}).offset, Offset(20));
}

TEST_F(Administering, CommittedOffsetsFollowTheCoordinator) {
  BrokerId coordinator(1);
  for (FakeBroker& broker : cluster.brokers()) {
    broker.on<wire::FindCoordinatorRequest>([&](const auto& /*request*/) {
      return wire::FindCoordinatorResponse{.node_id = coordinator};
    });
  }
  cluster.broker(1).on<wire::OffsetFetchRequest>([&](const auto& /*request*/) {
    coordinator = BrokerId(2);
    return wire::OffsetFetchResponse{.error_code = ErrorCode::not_coordinator};
  });
  cluster.broker(2).on<wire::OffsetFetchRequest>([](const auto& /*request*/) {
    return wire::OffsetFetchResponse{.topics = {{"orders", {{0, Offset(42)}, {1, Offset()}}}}};
  });
  const auto offsets = *await<Admin::CommittedOffsets>(
      [&](auto done) { return admin.committed_offsets("billing", std::move(done)); });
  EXPECT_EQ(offsets, (Admin::CommittedOffsets{{{"orders", 0}, Offset(42)}}));
}

}  // namespace
}  // namespace faultline::client
