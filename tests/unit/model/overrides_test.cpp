#include "tests/unit/model/loading.hpp"

namespace faultline::scenario {
namespace {

TEST(Set, TheLongestDeclaredNameWins) {
  const Scenario scenario = shop_with({"topics.orders.v2.partitions=7"});
  EXPECT_EQ(scenario.find_topic("orders.v2")->partitions, 7);
  EXPECT_EQ(scenario.find_topic("orders")->partitions, 2);
}

TEST(Set, APathEndsInASettingsDottedName) {
  EXPECT_EQ(shop_with({"producers.app.config.linger.ms=20"}).producers.at(0).settings.linger, 20ms);
}

TEST(Set, ABareNameAppliesWhereverItFits) {
  const Scenario scenario = shop_with({"partitions=5", "acks=all", "retry.backoff.ms=7"});
  EXPECT_EQ(scenario.topics.at(0).partitions, 5);
  EXPECT_EQ(scenario.topics.at(1).partitions, 5);
  EXPECT_TRUE(scenario.producers.at(0).settings.enable_idempotence);
  EXPECT_EQ(scenario.producers.at(0).settings.retry_backoff, 7ms);
  EXPECT_EQ(scenario.groups.at(0).settings.retry_backoff, 7ms);
}

TEST(Set, ABareSettingWinsOverATopicsOwn) {
  const Scenario scenario = shop_with({"min.insync.replicas=1", "min.insync.replicas=3"});
  EXPECT_EQ(scenario.find_topic("orders")->settings.min_insync_replicas, 3);
  EXPECT_EQ(scenario.cluster.broker.topic_defaults.min_insync_replicas, 3);
}

TEST(Set, ABareNameOfBothClientsAndServersIsRefused) {
  for (const std::string name : {"request.timeout.ms", "fetch.max.bytes", "compression.type"}) {
    EXPECT_THAT(refusal(shop, {name + "=5000"}), HasSubstr("both clients and servers"));
  }
  EXPECT_EQ(refusal(shop, {"message.max.bytes=5000"}), "accepted");
  EXPECT_THAT(refusal(shop, {"producers.app.defaults=librdkafka", "message.max.bytes=5000"}),
              HasSubstr("both clients and servers"));
}

TEST(Set, TheLaterOfTwoSpellingsOfBehavesLikeWins) {
  EXPECT_EQ(shop_with({"behaves_like=kafka-3", "behaves.like=kafka-4"}).cluster.broker.behaves_like,
            BehavesLike::kafka_4);
  EXPECT_EQ(shop_with({"behaves.like=kafka-4", "behaves_like=kafka-3"}).cluster.broker.behaves_like,
            BehavesLike::kafka_3);
}

TEST(Set, ValuesAreJsonAndNullRemoves) {
  EXPECT_THAT(shop_with({"faults=[]"}).faults, IsEmpty());
  EXPECT_THAT(shop_with({"faults[0]=null"}).faults, IsEmpty());
  EXPECT_THAT(shop_with({"groups.billing=null"}).groups, IsEmpty());
  EXPECT_EQ(shop_with({"faults[0].kind=pause"}).faults.at(0).kind, FaultKind::pause);
  EXPECT_EQ(shop_with({R"(topics.audit={"partitions": 4})"}).find_topic("audit")->partitions, 4);
  EXPECT_EQ(shop_with({"name=7"}).name, "7");
}

TEST(Set, OneFigureOfADiskPresetKeepsTheOthers) {
  const DiskSpec disk = shop_with({"cluster.disk.capacity=1MiB"}).cluster.disk;
  EXPECT_EQ(disk.capacity_bytes, 1 << 20);
  EXPECT_EQ(disk.seek_latency, 8ms);
}

}  // namespace
}  // namespace faultline::scenario
