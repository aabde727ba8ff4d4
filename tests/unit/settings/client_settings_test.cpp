#include <gmock/gmock.h>

#include "core/settings/catalogue.hpp"
#include "core/settings/consumer_settings.hpp"
#include "core/settings/producer_settings.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;

TEST(ProducerSettings, AcksHasSeveralSpellings) {
  for (const char* all : {"all", "ALL", "-1"}) {
    EXPECT_EQ(parse_producer_settings({{"acks", all}})->acks, Acks::all);
  }
  EXPECT_FALSE(parse_producer_settings({{"acks", "2"}}));
}

TEST(ProducerSettings, IdempotenceGivesWayUnlessItWasAskedFor) {
  EXPECT_TRUE(parse_producer_settings({})->enable_idempotence);
  for (Properties given : {Properties{{"acks", "1"}}, Properties{{"retries", "0"}}}) {
    EXPECT_FALSE(parse_producer_settings(given)->enable_idempotence);
    given["enable.idempotence"] = "true";
    EXPECT_EQ(parse_producer_settings(given).error().name, "enable.idempotence");
  }
}

TEST(ProducerSettings, IdempotenceAllowsFiveRequestsInFlight) {
  Properties given = {{"max.in.flight.requests.per.connection", "6"}};
  EXPECT_FALSE(parse_producer_settings(given));
  given["enable.idempotence"] = "false";
  EXPECT_TRUE(parse_producer_settings(given));
}

TEST(ProducerSettings, DeliveryTimeoutCoversOneAttempt) {
  EXPECT_EQ(parse_producer_settings({{"request.timeout.ms", "200000"}})->delivery_timeout,
            200'005ms);
  EXPECT_FALSE(parse_producer_settings({{"delivery.timeout.ms", "30004"}}));
  EXPECT_TRUE(parse_producer_settings({{"delivery.timeout.ms", "30005"}}));
}

TEST(ProducerSettings, LibrdkafkaHasItsOwnDefaultsAndNames) {
  const auto parse = [](const Properties& given) {
    return *parse_producer_settings(given, ClientDefaults::librdkafka);
  };
  EXPECT_FALSE(parse({}).enable_idempotence);
  EXPECT_EQ(parse({{"enable.idempotence", "true"}}).max_in_flight_requests_per_connection, 5);
  EXPECT_EQ(parse({{"message.timeout.ms", "0"}}).delivery_timeout, forever);
  EXPECT_EQ(parse({{"queue.buffering.max.kbytes", "2"}}).buffer_memory, 2048);
  EXPECT_EQ(parse({{"request.required.acks", "1"}}).acks, Acks::leader);
}

TEST(ClientSettings, AReconnectPauseGivenAloneIsConstant) {
  const auto client = parse_consumer_settings({{"reconnect.backoff.ms", "5000"}});
  EXPECT_EQ(client->reconnect_backoff, 5s);
  EXPECT_EQ(client->reconnect_backoff_max, 5s);
}

TEST(ConsumerSettings, StrategiesGoByClassOrByProtocolName) {
  const auto consumer = parse_consumer_settings(
      {{"partition.assignment.strategy",
        "org.apache.kafka.clients.consumer.CooperativeStickyAssignor, roundrobin"}});
  EXPECT_THAT(consumer->partition_assignment_strategy,
              ElementsAre(AssignmentStrategy::cooperative_sticky, AssignmentStrategy::round_robin));
  EXPECT_FALSE(parse_consumer_settings({{"partition.assignment.strategy", ""}}));
}

TEST(ConsumerSettings, HeartbeatsMustFitInASession) {
  EXPECT_EQ(parse_consumer_settings({{"session.timeout.ms", "3000"}}).error().name,
            "heartbeat.interval.ms");
}

TEST(Catalogue, KnowsWhereANameStands) {
  using enum SettingOwner;
  EXPECT_EQ(standing_of("linger.ms", producer), Standing::modelled);
  EXPECT_EQ(standing_of("linger.ms", consumer), Standing::unknown);
  EXPECT_EQ(standing_of("ssl.keystore.location", consumer), Standing::not_modelled);
  EXPECT_EQ(standing_of("server.1", zookeeper), Standing::identity);
  EXPECT_EQ(standing_of("message.timeout.ms", producer), Standing::librdkafka_only);
  EXPECT_EQ(standing_of("debug", producer, ClientDefaults::librdkafka), Standing::not_modelled);
}

}  // namespace
}  // namespace faultline
