#include <gmock/gmock.h>

#include "core/wire/messages/incremental_alter_configs.hpp"
#include "tests/support/raw_client.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using wire::ConfigOperation;
using wire::ConfigSource;
using wire::ErrorCode;
using wire::ResourceType;
using Synonym = wire::DescribeConfigsResponse::Synonym;

wire::ConfigEdit set(const std::string& name, const std::string& value) {
  return {name, ConfigOperation::set, value};
}

ErrorCode alter(TestCluster& cluster, BrokerId through,
                const std::vector<wire::ConfigEdit>& edits) {
  const wire::IncrementalAlterConfigsRequest request{{{ResourceType::topic, "t", edits}}};
  return cluster.call(through, request)->responses.at(0).error_code;
}

wire::DescribeConfigsResponse::Config setting(TestCluster& cluster, BrokerId asked,
                                              const std::string& name) {
  const wire::DescribeConfigsRequest request{
      .resources = {{ResourceType::topic, "t", std::vector{name}}}, .include_synonyms = true};
  const auto configs = cluster.call(asked, request)->results.at(0).configs;
  EXPECT_EQ(configs.size(), 1U);
  return configs.at(0);
}

TEST(Configs, AnyBrokerTakesAChangeAndShowsItAtOnce) {
  TestCluster cluster(3);
  const auto orders = cluster.create_partition();
  for (const BrokerId broker : {broker_1, broker_2, broker_3}) {
    const std::string limit = std::to_string(100 + broker.value);
    EXPECT_EQ(alter(cluster, broker, {set("max.message.bytes", limit)}), ErrorCode::none);
    EXPECT_EQ(setting(cluster, broker, "max.message.bytes").value, limit);
  }
  EXPECT_EQ(cluster.produce(orders, std::string(200, 'x')), ErrorCode::message_too_large);
  alter(cluster, broker_1, {{"max.message.bytes", ConfigOperation::remove}});
  EXPECT_EQ(cluster.produce(orders, std::string(200, 'x')), ErrorCode::none);
}

TEST(Configs, AChangeWaitsForTheNextControllerAndKeepsWhatTheLastOneWrote) {
  TestCluster cluster(3);
  cluster.create_partition();
  const BrokerId bystander = cluster.controller() == broker_1 ? broker_2 : broker_1;
  alter(cluster, bystander, {set("retention.ms", "5000")});
  cluster.process(cluster.controller()).kill();
  EXPECT_EQ(alter(cluster, bystander, {set("segment.ms", "7000")}), ErrorCode::none);
  EXPECT_EQ(setting(cluster, bystander, "retention.ms").value, "5000");
  EXPECT_EQ(setting(cluster, bystander, "segment.ms").value, "7000");
}

TEST(Configs, ADefaultThatConflictsWithATopicStopsNeitherABrokerNorTheController) {
  TestCluster cluster(1);
  cluster.create_partition({{"max.compaction.lag.ms", "1000"}});
  BrokerSettings settings;
  settings.topic_defaults.min_compaction_lag = 1min;
  cluster.add(broker_2, settings);
  cluster.process(broker_1).kill();
  EXPECT_EQ(alter(cluster, broker_2, {set("max.compaction.lag.ms", "60000")}), ErrorCode::none);
}

TEST(Configs, WithoutZooKeeperAChangeTimesOut) {
  TestCluster cluster(1);
  cluster.create_partition();
  cluster.zookeeper_process().kill();
  EXPECT_EQ(alter(cluster, broker_1, {set("retention.ms", "1")}), ErrorCode::request_timed_out);
}

TEST(Configs, AlterConfigsReplacesAllAndValidatingChangesNothing) {
  TestCluster cluster(1);
  cluster.create_partition({{"retention.ms", "5000"}});
  wire::AlterConfigsRequest request{{{ResourceType::topic, "t", {{"segment.ms", "7000"}}}}, true};
  EXPECT_EQ(cluster.call(broker_1, request)->responses.at(0).error_code, ErrorCode::none);
  EXPECT_EQ(setting(cluster, broker_1, "retention.ms").value, "5000");
  request.validate_only = false;
  EXPECT_EQ(cluster.call(broker_1, request)->responses.at(0).error_code, ErrorCode::none);
  EXPECT_EQ(setting(cluster, broker_1, "retention.ms").config_source, ConfigSource::default_config);
  EXPECT_EQ(setting(cluster, broker_1, "segment.ms").value, "7000");
}

TEST(Configs, ListsGrowFromTheirDefaultAndACompactedTopicWantsKeys) {
  TestCluster cluster(1);
  const auto orders = cluster.create_partition();
  alter(cluster, broker_1, {{"cleanup.policy", ConfigOperation::append, "compact"}});
  EXPECT_EQ(setting(cluster, broker_1, "cleanup.policy").value, "delete,compact");
  alter(cluster, broker_1, {{"cleanup.policy", ConfigOperation::subtract, "delete"}});
  EXPECT_EQ(setting(cluster, broker_1, "cleanup.policy").value, "compact");
  EXPECT_EQ(cluster.produce(orders, "no key"), ErrorCode::invalid_record);
}

TEST(Configs, BadChangesAreRefusedWhole) {
  TestCluster cluster(1);
  EXPECT_EQ(alter(cluster, broker_1, {}), ErrorCode::unknown_topic_or_partition);
  cluster.create_partition();
  const auto good = set("segment.ms", "7000");
  for (const auto& bad :
       {set("retention.ms", "soon"), set("retension.ms", "1"), set("min.compaction.lag.ms", "soon"),
        set("compression.type", "zip"), set("remote.storage.enable", "true"),
        set("confluent.x", "\xff"), set("confluent.x", std::string(INT16_MAX, 'x')),
        wire::ConfigEdit{"retention.ms", ConfigOperation::append, "1"}}) {
    EXPECT_EQ(alter(cluster, broker_1, {good, bad}), ErrorCode::invalid_config) << bad.name;
  }
  for (const auto& bad : {good, wire::ConfigEdit{"retention.ms"},
                          wire::ConfigEdit{"retention.ms", ConfigOperation{9}, "1"}}) {
    EXPECT_EQ(alter(cluster, broker_1, {good, bad}), ErrorCode::invalid_request) << bad.name;
  }
  EXPECT_EQ(setting(cluster, broker_1, "segment.ms").config_source, ConfigSource::default_config);
}

TEST(Configs, BrokerSettingsButForThrottlesAreReadOnly) {
  TestCluster cluster(1);
  const wire::IncrementalAlterConfigsRequest request{
      {{ResourceType::broker, "1", {set("log.retention.ms", "1")}}}};
  const auto answer = cluster.call(broker_1, request)->responses.at(0);
  EXPECT_EQ(answer.error_code, ErrorCode::invalid_request);
  EXPECT_THAT(*answer.error_message, HasSubstr("server.properties"));
  const auto described =
      cluster.call(broker_1, wire::DescribeConfigsRequest{{{ResourceType::broker, "1"}}});
  for (const auto& config : described->results.at(0).configs) {
    EXPECT_NE(config.read_only, config.name.ends_with(".throttled.rate")) << config.name;
  }
}

TEST(Configs, ADescriptionGivesSourcesTypesAndSettingsThatAreNotModelled) {
  TestCluster cluster(1, {.topic_defaults = {.retention = 9s}});
  cluster.create_partition({{"retention.ms", "5000"}, {"min.compaction.lag.ms", "3"}});
  const auto retention = setting(cluster, broker_1, "retention.ms");
  EXPECT_EQ(retention.config_type, SettingType::int64);
  EXPECT_THAT(retention.synonyms,
              ElementsAre(Synonym{"retention.ms", "5000", ConfigSource::dynamic_topic_config},
                          Synonym{"log.retention.ms", "9000", ConfigSource::static_broker_config},
                          Synonym{"log.retention.ms", "604800000", ConfigSource::default_config}));
  EXPECT_EQ(setting(cluster, broker_1, "min.compaction.lag.ms").value, "3");
  EXPECT_EQ(setting(cluster, broker_1, "compression.type").value, "producer");
}

TEST(Configs, AfterALowerMinimumAReplicaThatMissedRecordsDoesNotLead) {
  TestCluster cluster(3);
  const auto orders = cluster.create_partition({{"min.insync.replicas", "2"}});
  cluster.process(broker_3).kill();
  cluster.run_until_isr_has(orders, 2);
  cluster.process(broker_2).pause();
  cluster.run_until_isr_has(orders, 1);
  EXPECT_EQ(cluster.produce(orders, "refused"), ErrorCode::not_enough_replicas);

  EXPECT_EQ(alter(cluster, broker_1, {set("min.insync.replicas", "1")}), ErrorCode::none);
  EXPECT_EQ(cluster.produce(orders, "only on 1"), ErrorCode::none);
  cluster.process(broker_1).kill();
  cluster.run_for(30s);
  cluster.process(broker_2).resume();
  cluster.run_for(60s);
  EXPECT_EQ(cluster.controller(), broker_2);
  EXPECT_EQ(cluster.leader_of(orders), BrokerId());
}

TEST(Configs, AllowingUncleanElectionBringsAPartitionBack) {
  TestCluster cluster(2);
  const auto orders = cluster.create_partition();
  cluster.process(broker_2).kill();
  cluster.run_until_isr_has(orders, 1);
  cluster.process(broker_1).kill();
  cluster.process(broker_2).start();
  cluster.run_for(60s);
  ASSERT_EQ(cluster.leader_of(orders), BrokerId());
  alter(cluster, broker_2, {set("unclean.leader.election.enable", "true")});
  cluster.run_until_led_by(orders, broker_2);
  EXPECT_EQ(cluster.produce(orders, "again"), ErrorCode::none);
}

}  // namespace
}  // namespace faultline
