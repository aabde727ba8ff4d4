#include <fstream>

#include "scenarios/library/library.hpp"
#include "tests/unit/model/loading.hpp"

namespace faultline::scenario {
namespace {

TEST(Load, OnlyTopicsAreRequired) {
  const Scenario scenario = loaded(R"({"topics": {"t": {}}})").scenario;
  EXPECT_EQ(scenario.name, "shop");
  EXPECT_EQ(scenario.cluster.brokers, 3);
  EXPECT_EQ(scenario.topics.at(0).partitions, 1);
  EXPECT_EQ(scenario.settle, 10min);
}

TEST(Load, GroupsStartFromEarliestAndTheOffsetsTopicFitsTheCluster) {
  const Scenario scenario = shop_with({"brokers=2", "replication_factor=2"});
  EXPECT_EQ(scenario.groups.at(0).settings.auto_offset_reset, AutoOffsetReset::earliest);
  EXPECT_EQ(scenario.groups.at(0).settings.group_id, "billing");
  EXPECT_EQ(scenario.cluster.broker.groups.offsets_topic_replication_factor, 2);
}

TEST(Load, AnUntidyFileReadsAsACleanOne) {
  const Loaded untidy = loaded(
      "\xef\xbb\xbf// comment\r\n{ /* another */ \"topics\": {\"t\": {\"partitions\": 2.0}},\r\n"
      R"("producers": {"p": {"config":
          {"acks": "ALL", "linger.ms": "7", "batch.size": 1e3, "enable.idempotence": "False"}}}})");
  const ProducerSettings& settings = untidy.scenario.producers.at(0).settings;
  EXPECT_EQ(settings.acks, Acks::all);
  EXPECT_EQ(settings.linger, 7ms);
  EXPECT_EQ(settings.batch_size, 1000);
  EXPECT_FALSE(settings.enable_idempotence);
  EXPECT_THAT(untidy.warnings, IsEmpty());
}

TEST(Load, RatesComeInRecordsInBytesOrUnbounded) {
  const auto rate = [](const std::string& value) {
    return shop_with({"producers.app.size=1kB", "producers.app.rate=" + value})
        .producers.at(0)
        .records_per_s;
  };
  EXPECT_EQ(rate("0.5"), 0.5);
  EXPECT_EQ(rate("5MB/s"), 5000);
  EXPECT_EQ(rate("max"), std::nullopt);
}

TEST(Load, AnAssignmentImpliesTheCounts) {
  const TopicSpec topic = loaded(R"({"topics": {"t": {"assignment": [[1, 2], [3, 1], [2, 3]]}}})")
                              .scenario.topics.at(0);
  EXPECT_EQ(topic.partitions, 3);
  EXPECT_EQ(topic.replication_factor, 2);
  EXPECT_THAT(topic.assignment.at(1), ElementsAre(BrokerId(3), BrokerId(1)));
}

TEST(Load, FaultsAreTypedAndInOrderOfTime) {
  const auto faults = shop_with({R"(faults=[
    {"at": "20s", "kind": "clock-jump", "target": "broker-2", "by": "-1h", "for": "forever"},
    {"at": "5s", "kind": "network-partition", "target": "controller", "from": ["rack:east"],
     "one_way": true}])"})
                          .faults;
  EXPECT_THAT(faults, ElementsAre(Fault{.at = 5s,
                                        .kind = FaultKind::network_partition,
                                        .targets = {{TargetKind::controller}},
                                        .lasts = 55s,
                                        .from = {{TargetKind::rack, "east"}},
                                        .one_way = true},
                                  Fault{.at = 20s,
                                        .kind = FaultKind::clock_jump,
                                        .targets = {{TargetKind::broker, "", 2}},
                                        .lasts = forever,
                                        .by = -1h}));
}

TEST(Load, EveryTargetPrintsAsItWasWritten) {
  for (const std::string target :
       {"broker-3", "zookeeper-1", "leader:orders.v2-0", "follower:orders-1", "followers:orders-0",
        "controller", "coordinator:billing", "zookeeper-leader", "producer:app", "consumer:billing",
        "rack:west", "brokers", "zookeepers", "clients"}) {
    EXPECT_EQ(to_string(shop_with({"faults.0.target=" + target}).faults.at(0).targets.at(0)),
              target);
  }
}

TEST(Load, ChaosDrawsOnlyKindsThatFitItsTargets) {
  EXPECT_EQ(shop_with({"chaos={}"}).chaos->targets.size(), 4U);
  EXPECT_THAT(shop_with({"chaos.targets=clients"}).chaos->kinds,
              AllOf(testing::Contains(FaultKind::kill),
                    testing::Not(testing::Contains(FaultKind::slow_disk))));
}

TEST(Load, ClusterConfigReachesBrokersTopicsAndZooKeeper) {
  const Scenario scenario =
      shop_with({R"(cluster.config={"tickTime": 500, "log.retention.hours": 1})"});
  EXPECT_EQ(scenario.cluster.zookeeper.tick_time, 500ms);
  EXPECT_EQ(scenario.topics.at(0).settings.retention, 1h);
}

TEST(Load, AConfigFileLiesBesideTheScenarioAndUnderItsConfig) {
  std::ofstream(testing::TempDir() + "faultline-client.properties")
      << "acks=0\r\nlinger.ms=9\r\nbootstrap.servers=kafka:9092\r\nsession.timeout.ms=45000\r\n";
  const auto result = load(shop, testing::TempDir() + "shop.json",
                           {"producers.app.config_file=faultline-client.properties"});
  EXPECT_EQ(result->scenario.producers.at(0).settings.linger, 9ms);
  EXPECT_EQ(result->scenario.producers.at(0).settings.acks, Acks::leader);
  EXPECT_THAT(result->warnings, ElementsAre(HasSubstr("bootstrap.servers: ignored"),
                                            HasSubstr("not a producer setting")));
}

TEST(Load, WarnsOfWhatHasNoEffect) {
  const std::pair<std::string, std::string> cases[] = {
      {"cluster.config.num.io.threads=8", "not modelled"},
      {"num.io.threads=8", "not modelled"},
      {"cluster.config.log.dirs=/data", "places every node"},
      {"topics.orders.config.min.insync.replicas=4", "so 3 applies"},
      {"producers.app.config.queue.buffering.max.ms=1", "librdkafka"},
      {"groups.billing.config.group.id=other", "its name"},
      {"duration=10s", "faults[0].at: the fault never fires"},
  };
  for (const auto& [assignment, warning] : cases) {
    EXPECT_THAT(loaded(shop, {assignment}).warnings, ElementsAre(HasSubstr(warning))) << assignment;
  }
}

TEST(Load, ALargeClusterForADayIsWithinTheLimits) {
  EXPECT_EQ(refusal(shop, {"brokers=100", "partitions=10000", "duration=1d",
                           "producers.app.rate=1000", "chaos={}"}),
            "accepted");
}

TEST(Library, EveryBuiltInLoadsCleanlyAndExplainsItself) {
  ASSERT_GE(built_ins().size(), 16U);
  for (const BuiltIn& built_in : built_ins()) {
    const Loaded result = loaded(built_in.text);
    EXPECT_EQ(result.scenario.name, built_in.name);
    EXPECT_FALSE(result.scenario.description.empty()) << built_in.name;
    EXPECT_TRUE(built_in.text.starts_with("//")) << built_in.name;
    EXPECT_THAT(result.warnings, IsEmpty());
  }
}

}  // namespace
}  // namespace faultline::scenario
