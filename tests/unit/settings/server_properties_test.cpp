#include "core/settings/server_properties.hpp"

#include <gmock/gmock.h>

namespace faultline {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

ServerProperties broker_file(std::string_view text) {
  auto file = read_server_properties(*parse_properties(text));
  if (!file) throw std::runtime_error(file.error().name + ": " + file.error().problem);
  return *file;
}

std::string broker_refusal(std::string_view text) {
  const auto file = read_server_properties(*parse_properties(text));
  return file ? "accepted" : file.error().name + ": " + file.error().problem;
}

/// Each listener as "where it listens > what it advertises".
std::string listeners_of(std::string_view text) {
  const BrokerSettings broker = broker_file(text).broker;
  return fmt::format("clients {} > {}, brokers {} > {}", broker.listener,
                     broker.advertised_listener, broker.inter_broker_listener,
                     broker.advertised_inter_broker_listener);
}

TEST(ServerProperties, AnEmptyFileIsOneNodeOnLoopback) {
  const ServerProperties file = broker_file("");
  EXPECT_EQ(listeners_of(""),
            "clients 127.0.0.1:9092 > 127.0.0.1:9092, brokers 127.0.0.1:0 > 127.0.0.1:0");
  EXPECT_THAT(file.broker.zookeeper_connect, IsEmpty());
  EXPECT_EQ(file.broker.groups.offsets_topic_replication_factor, 1);
  EXPECT_EQ(file.broker.transactions.state_log_replication_factor, 1);
  EXPECT_EQ(file.monitor.endpoint, (Endpoint{"127.0.0.1", 9404}));
  EXPECT_THAT(file.warnings, IsEmpty());
}

TEST(ServerProperties, ReadsAFileFromTheZooKeeperEra) {
  const ServerProperties file = broker_file(
      "broker.id = 0\r\nbroker.rack=east\r\nlog.dirs=/var/kafka/,\r\nlog.retention.hours=1\r\n"
      "zookeeper.connect=one:2182, two,\\\r\n  [::1]:2183/kafka/eu/\r\n"
      "num.io.threads=8\r\nnum.partitons=3\r\n");
  EXPECT_EQ(file.broker.broker_id, BrokerId(0));
  EXPECT_EQ(file.broker.broker_rack, "east");
  EXPECT_EQ(file.broker.log_dir, "/var/kafka");
  EXPECT_EQ(file.broker.topic_defaults.retention, 1h);
  EXPECT_THAT(file.broker.zookeeper_connect,
              ElementsAre(Endpoint{"one", 2182}, Endpoint{"two", 2181}, Endpoint{"::1", 2183}));
  EXPECT_EQ(file.broker.zookeeper_chroot, "/kafka/eu");
  EXPECT_EQ(file.broker.groups.offsets_topic_replication_factor, 3);
  EXPECT_THAT(file.warnings, ElementsAre("num.io.threads: ignored",
                                         HasSubstr(R"(did you mean "num.partitions")")));
}

TEST(ServerProperties, ReadsAFileFromTheKRaftEra) {
  const ServerProperties file = broker_file(R"(
    process.roles=broker,controller
    node.id=4
    listeners=PLAINTEXT://:9092,CONTROLLER://:9093
    inter.broker.listener.name=PLAINTEXT
    advertised.listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093
    controller.listener.names=CONTROLLER
    listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL
    offsets.topic.replication.factor=3)");
  EXPECT_EQ(file.broker.broker_id, BrokerId(4));
  EXPECT_EQ(file.broker.listener, (Endpoint{"127.0.0.1", 9092}));
  EXPECT_EQ(file.broker.groups.offsets_topic_replication_factor, 1);
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("a cluster of its own"), StartsWith("node.id"),
                                         HasSubstr("is not opened"), HasSubstr("loopback only"),
                                         StartsWith("offsets.topic.replication.factor")));
}

TEST(ServerProperties, AListenerWithNoHostLeavesLoopbackOnlyIfItIsAdvertisedBeyond) {
  EXPECT_THAT(listeners_of("listeners=PLAINTEXT://:1"), StartsWith("clients 127.0.0.1:1 "));
  const char* const advertised = "advertised.listeners=PLAINTEXT://k1:9092\nzookeeper.connect=z";
  EXPECT_EQ(listeners_of(advertised), "clients 0.0.0.0:9092 > k1:9092, brokers 0.0.0.0:0 > k1:0");
  EXPECT_THAT(broker_file(advertised).warnings, Contains(HasSubstr("firewall")));
  EXPECT_EQ(listeners_of("listeners=PLAINTEXT://k1:1"),
            "clients k1:1 > k1:1, brokers 127.0.0.1:0 > 127.0.0.1:0");
}

TEST(ServerProperties, OfTwoListenersTheInterBrokerOneServesBrokers) {
  const std::string two =
      "listener.security.protocol.map=OUT:PLAINTEXT\n"
      "listeners=PLAINTEXT://a:1,OUT://b:2\n";
  EXPECT_EQ(listeners_of(two), "clients b:2 > b:2, brokers a:1 > a:1");
  EXPECT_EQ(listeners_of(two + "inter.broker.listener.name=out\nadvertised.listeners=OUT://c:3"),
            "clients a:1 > a:1, brokers b:2 > c:3");
}

TEST(ServerProperties, WhatAsksForProtectionOrRemoteStorageIsRefused) {
  for (const std::string line :
       {"listeners=SSL://:9093", "advertised.listeners=SASL_PLAINTEXT://a:1",
        "security.inter.broker.protocol=SSL", "ssl.keystore.password=hunter2",
        "listener.name.in.plain.sasl.jaas.config=hunter2", "KAFKA_SSL_KEY_PASSWORD=hunter2",
        "authorizer.class.name=AclAuthorizer", "zookeeper.set.acl=true",
        "zookeeper.ssl.client.enable=TRUE", "remote.log.storage.system.enable=true",
        "create.topic.policy.class.name=Strict",
        "listeners=IN://:1\nlistener.security.protocol.map=IN:SASL_SSL",
        "listeners=PLAINTEXT://:1\nlistener.security.protocol.map=PLAINTEXT:SSL"}) {
    EXPECT_THAT(broker_refusal(line), AllOf(StartsWith(line.substr(0, line.find('='))),
                                            HasSubstr("asks for"), Not(HasSubstr("hunter2"))));
  }
  EXPECT_EQ(broker_refusal("zookeeper.set.acl=false\nauthorizer.class.name=\nssl.client.auth=none"),
            "accepted");
}

TEST(ServerProperties, DefaultsThatWillNotBeMetGetAWarning) {
  EXPECT_THAT(broker_file("log.cleanup.policy=compact").warnings, IsEmpty());
  const std::string replicated = "broker.id=1\ndefault.replication.factor=3\n";
  EXPECT_THAT(broker_file(replicated).warnings, ElementsAre(HasSubstr("there is one broker")));
  EXPECT_THAT(broker_file(replicated + "zookeeper.connect=one").warnings, IsEmpty());
}

TEST(ServerProperties, WhatCannotWorkIsRefusedByName) {
  const std::string names = "\nlistener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT";
  for (const auto& [text, refusal] : std::vector<std::pair<std::string, std::string>>{
           {"log.dirs=/a,/b", "log.dirs: names 2 directories"},
           {"log.dirs=/a  # fast disk", "log.dirs: expected a path"},
           {"log.dirs=~/kafka", "log.dirs: \"~/kafka\" is not expanded"},
           {"log.dirs=${DATA}/kafka", "log.dirs: \"${DATA}/kafka\" is not expanded"},
           {"log.dir=\"/a\"", "log.dir: expected a path"},
           {"listeners=localhost:9092", "listeners: expected NAME://HOST:PORT"},
           {"listeners=PLAINTEXT://a:65536", "listeners: the port of"},
           {"listeners=PLAINTEXT://[::1:1", "listeners: expected HOST:PORT"},
           {"listeners=SECURE://a:1", "listeners: \"SECURE://a:1\" is not in"},
           {"listeners=PLAINTEXT://0.0.0.0:1", "advertised.listeners: nobody can connect"},
           {"advertised.listeners=A://a:1" + names, "advertised.listeners: \"A://a:1\" has a name"},
           {"listeners=A://a:1,B://b:2" + names, "inter.broker.listener.name: set it"},
           {"listeners=A://a:1,PLAINTEXT://a:1" + names, "listeners: the two listeners need"},
           {"listeners=A://a:1,B://b:2,PLAINTEXT://c:3" + names, "listeners: Faultline serves one"},
           {"listeners=C://a:1\ncontroller.listener.names=C", "listeners: none of them"},
           {"process.roles=controller", "process.roles: this file is not a broker's"},
           {"broker.id=1\nnode.id=2", "node.id: differs"},
           {"broker.id=one", "broker.id: expected a whole number"},
           {"port=9093", "port: was removed"},
           {"zookeeper.connect=/kafka", "zookeeper.connect: expected"},
           {"zookeeper.connect=a:1/kafka,b:1/kafka", "zookeeper.connect: expected"},
           {"zookeeper.connect=a:1/..", "zookeeper.connect: \"/..\" is not"},
           {"metrics.listener=9404", "metrics.listener: expected HOST:PORT"},
           {"num.partitions=0", "num.partitions: expected a number"}}) {
    EXPECT_THAT(broker_refusal(text), StartsWith(refusal));
  }
}

TEST(ServerProperties, TheLastOfTwoValuesCanWin) {
  std::vector<std::string> repeated;
  EXPECT_EQ(*parse_properties("a=1\nb=2\nb=2\na=3", &repeated),
            (Properties{{"a", "3"}, {"b", "2"}}));
  EXPECT_THAT(repeated, ElementsAre("a"));
}

}  // namespace
}  // namespace faultline
