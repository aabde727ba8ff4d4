#include <gmock/gmock.h>

#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "tests/support/test_cluster.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;
using wire::ErrorCode;

class Perturbed : public testing::Test {
 public:
  sim::Fault perturb(const std::string& point) {
    return cluster.machine(broker_1).perturb(point, 1, 0s);
  }

  TestCluster cluster{2};
  TopicPartition orders = cluster.create_partition();
};

TEST_F(Perturbed, ARefusedWriteIsNotInTheLog) {
  const sim::Fault refusals = perturb("broker.produce-is-refused");
  EXPECT_EQ(cluster.produce(orders, "a"), ErrorCode::not_leader_or_follower);
  EXPECT_THAT(cluster.log_of(broker_1, orders), testing::IsEmpty());
}

TEST_F(Perturbed, OnlyAWriteThatWaitsForReplicasTimesOutAndItIsStillCopied) {
  const sim::Fault timeouts = perturb("broker.produce-times-out-after-append");
  EXPECT_EQ(cluster.produce(orders, "a", TestAcks::all), ErrorCode::request_timed_out);
  EXPECT_EQ(cluster.produce(orders, "b", TestAcks::leader), ErrorCode::none);
  cluster.run_for(1s);
  EXPECT_THAT(cluster.log_of(broker_2, orders), ElementsAre("a", "b"));
}

TEST_F(Perturbed, AFetcherWhoseSessionIsLostCanOpenAnother) {
  const sim::Fault evictions = perturb("broker.fetch-session-is-lost");
  const auto opened = cluster.call(
      broker_1, wire::FetchRequest{.session_epoch = wire::initial_fetch_session_epoch});
  EXPECT_EQ(opened->error_code, ErrorCode::none);
  const wire::FetchRequest next{.session_id = opened->session_id, .session_epoch = 1};
  EXPECT_EQ(cluster.call(broker_1, next)->error_code, ErrorCode::fetch_session_id_not_found);
  EXPECT_EQ(cluster.produce(orders, "a"), ErrorCode::none);
}

TEST_F(Perturbed, OnlyTheLatestOffsetIsWithheld) {
  const sim::Fault doubts = perturb("broker.offset-is-not-available");
  const auto error_for = [&](WallTime time) {
    const wire::ListOffsetsRequest request{.topics = {{orders.topic, {{.timestamp = time}}}}};
    return cluster.call(broker_1, request)->topics.at(0).partitions.at(0).error_code;
  };
  EXPECT_EQ(error_for(wire::latest_timestamp), ErrorCode::offset_not_available);
  EXPECT_EQ(error_for(wire::earliest_timestamp), ErrorCode::none);
}

}  // namespace
}  // namespace faultline
