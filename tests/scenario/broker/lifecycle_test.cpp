#include <gmock/gmock.h>

#include "core/wire/messages/delete_topics.hpp"
#include "core/wire/messages/update_cluster.hpp"
#include "tests/support/test_cluster.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using wire::ErrorCode;

TEST(Lifecycle, ACleanStopHandsOverAtOnceAndThePreferredLeaderReturns) {
  TestCluster cluster(3, {.leader_imbalance_check_interval = 20s});
  const auto orders = cluster.create_partition();
  cluster.process(broker_1).stop();
  cluster.run_for(1s);
  EXPECT_FALSE(cluster.process(broker_1).running());
  EXPECT_EQ(cluster.leader_of(orders), broker_2);

  cluster.process(broker_1).start();
  cluster.run_until_led_by(orders, broker_1);
  EXPECT_EQ(cluster.produce(orders, "a"), ErrorCode::none);
}

TEST(Lifecycle, ABrokerThatRestartsWaitsOutItsOldSession) {
  TestCluster cluster(1);
  const auto orders = cluster.create_partition();
  cluster.produce(orders, "a");
  cluster.process(broker_1).kill();
  cluster.process(broker_1).start();
  cluster.run_for(10s);
  EXPECT_TRUE(cluster.process(broker_1).running());
  EXPECT_FALSE(cluster.call(broker_1, wire::ApiVersionsRequest()));
  cluster.run_for(15s);
  EXPECT_EQ(cluster.produce(orders, "b"), ErrorCode::none);
  EXPECT_THAT(cluster.log_of(broker_1, orders), ElementsAre("a", "b"));
}

TEST(Lifecycle, APausedControllerIsReplacedAndRejoins) {
  TestCluster cluster(3);
  const auto orders = cluster.create_partition();
  const BrokerId old_controller = cluster.controller();
  cluster.process(old_controller).pause();
  cluster.run_until_isr_has(orders, 2);
  cluster.process(old_controller).resume();
  cluster.run_until_isr_has(orders, 3);
  EXPECT_NE(cluster.controller(), old_controller);
}

TEST(Lifecycle, ALeaderWithAStalledDiskKeepsItsSession) {
  TestCluster cluster(3);
  const auto orders = cluster.create_partition({{"flush.messages", "1"}});
  const sim::Fault stall = cluster.machine(broker_1).slow_disk(60s);
  for (int i = 0; i < 8; ++i) EXPECT_EQ(cluster.produce(orders, "a"), ErrorCode::request_timed_out);
  EXPECT_EQ(cluster.leader_of(orders), broker_1);
}

TEST(Lifecycle, AFullDiskHaltsTheBrokerWithoutAcknowledging) {
  TestCluster cluster(1);
  const auto orders = cluster.create_partition();
  const sim::Fault full = cluster.machine(broker_1).fill_disk();
  EXPECT_EQ(cluster.produce(orders, "a"), ErrorCode::kafka_storage_error);
  EXPECT_THAT(cluster.exit_reason(broker_1), HasSubstr("No space left"));
}

TEST(Lifecycle, ADirectoryFromAnotherClusterIsRefusedUntouched) {
  TestCluster cluster(1);
  const auto orders = cluster.create_partition();
  cluster.produce(orders, "a");
  cluster.process(broker_1).stop();
  cluster.run_for(2s);
  const auto files = cluster.machine(broker_1).list_files("/data");
  cluster.zookeeper_machine().wipe();
  cluster.zookeeper_process().start();
  cluster.process(broker_1).start();
  cluster.run_for(5s);
  EXPECT_THAT(cluster.exit_reason(broker_1), HasSubstr("but ZooKeeper holds none"));
  EXPECT_EQ(cluster.machine(broker_1).list_files("/data"), files);
}

TEST(Lifecycle, ATopicMadeAnewHoldsNothingOfTheDeletedOne) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition();
  cluster.produce(orders, "old");
  cluster.process(broker_2).stop();
  cluster.run_for(2s);
  const wire::DeleteTopicsRequest deletion{.topics = {{.name = orders.topic}}, .timeout_ms = 5s};
  EXPECT_EQ(cluster.call(broker_1, deletion)->responses.at(0).error_code, ErrorCode::none);
  cluster.run_for(1s);
  EXPECT_THAT(cluster.log_of(broker_1, orders), testing::IsEmpty());

  cluster.process(broker_2).start();
  cluster.run_for(2s);
  cluster.create_partition();
  cluster.produce(orders, "new");
  EXPECT_THAT(cluster.log_of(broker_2, orders), ElementsAre("new"));
}

TEST(Lifecycle, ClientsAreNotOfferedTheControllersRequests) {
  TestCluster cluster(1);
  EXPECT_EQ(cluster.call(broker_1, wire::UpdateClusterRequest()).error(), std::errc::not_supported);
}

}  // namespace
}  // namespace faultline
