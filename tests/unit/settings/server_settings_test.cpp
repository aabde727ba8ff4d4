#include <gmock/gmock.h>

#include "core/settings/broker_settings.hpp"
#include "core/settings/stored_settings.hpp"
#include "core/settings/zookeeper_settings.hpp"

namespace faultline {
namespace {

using testing::HasSubstr;

TopicSettings topic_defaults(const Properties& broker) {
  return parse_broker_settings(broker)->topic_defaults;
}

TEST(StoredSettings, ValuesThatWereOnceCheckedOnlyForTheirTypeArePassedOver) {
  const Properties stored = {{"delete.retention.ms", "-1"},
                             {"min.cleanable.dirty.ratio", "50"},
                             {"min.compaction.lag.ms", "2000"},
                             {"max.compaction.lag.ms", "1000"},
                             {"leader.replication.throttled.replicas", "all"},
                             {"retention.ms", "5000"}};
  EXPECT_EQ(describe(*parse_stored_topic_settings(stored, {})),
            describe(TopicSettings{.retention = 5s, .min_compaction_lag = 2s}));
  EXPECT_FALSE(parse_stored_topic_settings({{"retention.ms", "-2"}}, {}));
}

TEST(BrokerSettings, TheFinestUnitOfRetentionWins) {
  Properties given = {{"log.retention.hours", "2"}};
  EXPECT_EQ(topic_defaults(given).retention, 2h);
  given["log.retention.minutes"] = "3";
  EXPECT_EQ(topic_defaults(given).retention, 3min);
  given["log.retention.ms"] = "-1";
  EXPECT_EQ(topic_defaults(given).retention, forever);
}

TEST(TopicSettings, OverrideTheBrokersDefaults) {
  const auto defaults = topic_defaults({{"log.flush.interval.messages", "1"},
                                        {"message.max.bytes", "500"},
                                        {"log.roll.hours", "1"},
                                        {"min.insync.replicas", "2"}});
  const auto topic = parse_topic_settings({{"max.message.bytes", "900"}}, defaults);
  EXPECT_EQ(topic->max_message_bytes, 900);
  EXPECT_EQ(topic->flush_messages, 1);
  EXPECT_EQ(topic->segment_age, 1h);
  EXPECT_EQ(topic->min_insync_replicas, 2);
}

TEST(TopicSettings, PrintAsKafkaDoes) {
  const Properties text = describe(*parse_topic_settings({{"retention.ms", "-1"}}));
  EXPECT_EQ(text.at("retention.ms"), "-1");
  EXPECT_EQ(text.at("flush.ms"), "9223372036854775807");
  EXPECT_EQ(text.at("segment.ms"), "604800000");
  EXPECT_EQ(text.at("message.timestamp.type"), "CreateTime");
}

TEST(TopicSettings, RefuseValuesOutOfTypeOrRange) {
  for (const char* value : {"13", "2147483648", "99999999999999999999", "1MiB", "1.5", "", "+"}) {
    EXPECT_FALSE(parse_topic_settings({{"segment.bytes", value}})) << value;
  }
  EXPECT_EQ(parse_topic_settings({{"segment.bytes", " 14 "}})->segment_bytes, 14);
}

TEST(TopicSettings, TellAnUnmodelledSettingFromAMistake) {
  EXPECT_TRUE(parse_topic_settings({{"segment.jitter.ms", "5"}}));
  EXPECT_THAT(parse_topic_settings({{"min.insync.replica", "2"}}).error().problem,
              HasSubstr(R"(did you mean "min.insync.replicas"?)"));
  EXPECT_EQ(parse_topic_settings({{"log.retention.ms", "2"}}).error().problem,
            R"(a broker setting, not a topic setting; did you mean "retention.ms"?)");
}

TEST(BrokerSettings, FollowersMustFetchMoreOftenThanTheyMayLag) {
  EXPECT_EQ(parse_broker_settings({{"replica.lag.time.max.ms", "100"}}).error().name,
            "replica.lag.time.max.ms");
}

TEST(ZooKeeperSettings, SessionBoundsFollowTheTickUnlessGiven) {
  const auto server = parse_zookeeper_settings({{"tickTime", "100"}, {"maxSessionTimeout", "900"}});
  EXPECT_EQ(server->min_session_timeout, 200ms);
  EXPECT_EQ(server->max_session_timeout, 900ms);
  EXPECT_FALSE(parse_zookeeper_settings({{"maxSessionTimeout", "900"}}));
}

}  // namespace
}  // namespace faultline
