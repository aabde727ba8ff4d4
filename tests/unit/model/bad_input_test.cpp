#include "tests/unit/model/loading.hpp"

namespace faultline::scenario {
namespace {

/// Input, and a part of the message that refuses it.
using Cases = std::initializer_list<std::pair<std::string, std::string>>;

void expect_refused_files(Cases cases) {
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(refusal(text), AllOf(testing::StartsWith("shop.json: "), HasSubstr(message)));
  }
}

void expect_refused_changes(Cases cases) {
  for (const auto& [assignment, message] : cases) {
    EXPECT_THAT(refusal(shop, {assignment}), AllOf(HasSubstr(assignment), HasSubstr(message)));
  }
}

TEST(BadInput, NamesTheFileTheKeyAndTheNearestName) {
  EXPECT_EQ(refusal(R"({"topics": {"orders": {"partitons": 3}}})"),
            R"(shop.json: topics.orders.partitons: unknown key; did you mean "partitions"?)");
}

TEST(BadInput, ActiveAndIdleComeTogether) {
  EXPECT_THAT(refusal(shop, {"producers.app.idle=5s"}), HasSubstr(R"(missing key "active")"));
  EXPECT_THAT(refusal(shop, {"producers.app.active=5s"}), HasSubstr(R"(missing key "idle")"));
}

TEST(BadInput, IdleSpellsDoNotCountTowardsTheLimitOnRecords) {
  EXPECT_EQ(
      refusal(shop, {"producers.app.rate=1e7", "producers.app.active=1s", "producers.app.idle=9s"}),
      "accepted");
}

TEST(BadInput, BrokenJson) {
  expect_refused_files({
      {" \n", "the file is empty"},
      {"[]", "expected an object"},
      {"{}", R"(missing key "topics")"},
      {"{\n  \"topics\": {},\n}", "line 3, column 1"},
      {R"({"seed": 1,})", "trailing comma"},
      {R"({"seed": 1e999})", "number overflow"},
      {R"({"topics": {"t": {}}} x)", "not valid JSON"},
      {R"({"faults": [{}, {"at": 1, "for": 1, "at": 1}]})", "faults[1].at: duplicated key"},
  });
}

TEST(BadInput, AimsAndPerturbations) {
  expect_refused_changes({
      {"faults.0.on=leader-chnage", R"(did you mean "leader-change"?)"},
      {"faults.0.on=leader-change:orders-2", R"(unknown partition "orders-2")"},
      {"faults.0.on=rebalance:orders-0", "rebalance takes no partition"},
      {R"(faults.0={"at": "1s", "kind": "kill", "target": "subject"})", "need a moment"},
      {R"(faults.0={"at": "1s", "kind": "kill", "target": "brokers", "after": "1s"})",
       "need a moment"},
      {R"(faults.0={"at": "1s", "kind": "perturb", "target": "brokers", "point": "broker.isr-proposal-wait"})",
       R"(did you mean "broker.isr-proposal-waits"?)"},
  });
}

TEST(BadInput, AnAdminKeepsItsNamesToItself) {
  EXPECT_THAT(refusal(R"({"topics": {"faultline-admin-1": {}}, "admin": {}})"),
              HasSubstr("admin: it needs the names"));
}

TEST(BadInput, Misspellings) {
  expect_refused_changes({
      {"faults.0.kind=kil", R"(did you mean "kill"?)"},
      {"faults.0.kind=power_loss", R"(did you mean "power-loss"?)"},
      {"faults.0.target=controler", R"(did you mean "controller"?)"},
      {"faults.0.target=leader:ordres-1", R"(did you mean "leader:orders-1"?)"},
      {"faults.0.target=leader:orders", R"(did you mean "leader:orders-0"?)"},
      {"faults.0.target=broker2", R"(did you mean "broker-2"?)"},
      {R"(faults.0={"knid": "kill"})", R"(did you mean "kind"?)"},
      {"producers.app.topic=order", R"(did you mean "orders"?)"},
      {"producers.app.config.lingerms=1", R"(did you mean "linger.ms"?)"},
      {"producers.ap.rate=1", R"(did you mean "app"?)"},
      {"producer.app.rate=1", R"(did you mean "producers.app.rate"?)"},
      {"cluster.config.ticktime=1", R"(did you mean "tickTime"?)"},
      {"cluster.config.retention.ms=1", R"(did you mean "log.retention.ms"?)"},
      {"cluster.disk=sdd", R"(did you mean "ssd"?)"},
      {"expect.allow=durabilty", R"(did you mean "durability"?)"},
      {"ack=all", R"(did you mean "acks"?)"},
  });
}

TEST(BadInput, WrongTypesAndUnits) {
  expect_refused_changes({
      {"duration=60", "a duration with its unit"},
      {"duration=-5s", "a duration from 1ms"},
      {"partitions=1.5", "a whole number"},
      {R"(partitions="3")", "a number without quotes"},
      {"seed=-1", "a whole number"},
      {"cluster.network.bandwidth=10MB", "a rate with its unit"},
      {"groups.billing.check_lag_every=1ms", "10ms"},
      {"groups.billing.restart_every=0s", "10ms"},
      {"producers.app.active=0s", "10ms"},
      {"producers.app.rate=fast", R"(or "max")"},
      {"linger.ms=5ms", "with no unit"},
      {"acks={}", "a string, a number or a boolean"},
      {"faults={}", "expected a list"},
      {"faults=[{", "not valid JSON"},
      {"acks", "expected KEY=VALUE"},
  });
}

TEST(BadInput, WhatTheClusterDoesNotHave) {
  expect_refused_changes({
      {"replication_factor=4", "needs 4 brokers"},
      {"offsets.topic.replication.factor=4", "needs 4 brokers"},
      {"zookeepers=2", "1, 3, 5 or 7"},
      {"topics.orders.v2.assignment=[[1, 4]]", "from 1 to 3"},
      {"topics.orders.v2.assignment=[[1, 1]]", "listed twice"},
      {"topics.orders.v2.assignment=[[1], [2, 3]]", "the same number of replicas"},
      {"topics.a/b={}", "ASCII letters"},
      {"topics.orders_v2={}", "collides with"},
      {R"(producers.broker={"topic": "orders"})", "taken for servers"},
      {"faults.0.target=broker-0", "from broker-1 to broker-3"},
      {"faults.0.target=leader:orders-2", "from leader:orders-0 to leader:orders-1"},
      {"faults.0.latency=1s", "unknown key"},
      {"faults.1.at=1s", "an index below 1"},
      {R"(faults.0={"at": 0, "kind": "wipe", "target": "clients"})", "does not apply"},
      {R"(faults.0={"at": 0, "kind": "slow-disk", "target": "brokers"})", R"(key "latency")"},
      {"groups.billing.rack=north", "expected east or west"},
      {"session.timeout.ms=5000", "group.min.session.timeout.ms"},
      {"cluster.config_file=absent.properties", "absent.properties: No such file"},
  });
}

TEST(BadInput, ASessionTimeOutThatZooKeeperWouldNotGrantGetsAWarning) {
  EXPECT_THAT(loaded(shop, {"zookeeper.session.timeout.ms=1000"}).warnings,
              ElementsAre(HasSubstr("grants 4000 in place of 1000; see its minSessionTimeout")));
}

TEST(BadInput, AGroupThatStartsAfterTheDurationGetsAWarning) {
  EXPECT_THAT(loaded(shop, {"groups.billing.start=2m"}).warnings,
              ElementsAre(HasSubstr("does not wait for this group")));
}

TEST(BadInput, Limits) {
  std::string many_values = "[";
  for (int i = 0; i < 1'000'000; ++i) many_values += "0,";
  expect_refused_files({
      {std::string(100'000, '['), "limit of 32 levels"},
      {many_values, "limit of 1000000"},
  });
  expect_refused_changes({
      {"brokers=1001", "limit of 1000"},
      {"partitions=20001", "limit of 20000 partitions"},
      {"offsets.topic.num.partitions=20001", "limit of 20000 partitions"},
      {"producers.app.rate=1e7", "over the limit of 200000000"},
      {"groups.billing.consumers=10001", "limit of 10000"},
      {"duration=31d", "limit of 30d"},
  });
  std::vector<std::string> large_topics;
  for (int i = 0; i < 10; ++i) {
    large_topics.push_back(fmt::format(R"(topics.t{}={{"partitions": 20000}})", i));
  }
  EXPECT_THAT(refusal(shop, large_topics), HasSubstr("limit of 200000 partitions"));
  EXPECT_THAT(refusal(shop, {"duration=1d", "chaos.every=1ms"}), HasSubstr("limit of 100000"));
  EXPECT_THAT(refusal(shop, {"producers.app.count=10000"}), HasSubstr("limit of 10000 clients"));
}

}  // namespace
}  // namespace faultline::scenario
