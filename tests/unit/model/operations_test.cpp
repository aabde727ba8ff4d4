#include "tests/unit/model/loading.hpp"

namespace faultline::scenario {
namespace {

std::vector<std::string> operations(std::string_view list) {
  return {fmt::format("operations=[{}]", list)};
}

std::vector<BrokerId> brokers(std::initializer_list<int> ids) { return {ids.begin(), ids.end()}; }

TEST(Operations, AreReadInOrderOfTimeAgainstWhatTheEarlierOnesLeave) {
  const Scenario scenario = shop_with(operations(R"(
      {"at": "3s", "kind": "reassign", "topic": "orders", "replication_factor": 2},
      {"at": "2s", "kind": "add-partitions", "topic": "orders", "partitions": 4},
      {"at": "1s", "kind": "add-broker"})"));
  EXPECT_EQ(scenario.cluster.all_brokers(), 4);
  EXPECT_EQ(scenario.find_topic("orders")->all_partitions(), 4);
  const Moves& moves = scenario.operations.at(2).moves;
  EXPECT_EQ(moves.at({"orders", 0}), brokers({1, 2}));
  EXPECT_EQ(moves.at({"orders", 3}), brokers({4, 1}));
}

TEST(Operations, ClientsAndFaultsCanNameWhatTheyMake) {
  auto changes = operations(R"({"at": "1s", "kind": "add-broker"},
      {"at": "2s", "kind": "create-topic", "topic": "refunds", "replication_factor": 4})");
  changes.insert(changes.end(), {"producers.app.topic=refunds",
                                 R"(faults.0.target=["broker-4", "leader:refunds-0"])"});
  const Scenario scenario = shop_with(changes);
  EXPECT_TRUE(scenario.find_topic("refunds")->late);
  EXPECT_FALSE(scenario.cluster.broker.auto_create_topics_enable);
}

TEST(Operations, OneAfterTheDurationIsDroppedWithAWarning) {
  const Loaded result = loaded(shop, operations(R"({"at": "2m", "kind": "rolling-restart"})"));
  EXPECT_THAT(result.scenario.operations, IsEmpty());
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("never begins")));
}

TEST(Operations, ThatCouldNeverSucceedAreRefused) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"("kind": "reasign")", R"(did you mean "reassign")"},
      {R"("kind": "add-broker", "topic": "orders")", "unknown key"},
      {R"("kind": "add-partitions", "partitions": 9)", R"(missing key "topic")"},
      {R"("kind": "add-partitions", "topic": "orders", "partitions": 2)", "the new total"},
      {R"("kind": "reassign", "replicas": [1, 4])", "broker-4 is not in service"},
      {R"("kind": "reassign", "replicas": [1, "broker-1"])", "listed twice"},
      {R"("kind": "reassign", "replication_factor": 4)", "cannot have 4 replicas on 3 brokers"},
      {R"("kind": "reassign", "topic": "orders", "partition": 2)", "partition"},
      {R"("kind": "retire-broker", "broker": 1)", R"(topic "orders" needs 3 brokers)"},
      {R"("kind": "create-topic", "topic": "orders")", "uses a name only once"},
      {R"("kind": "create-topic", "topic": "orders_v2")", "collides"},
      {R"("kind": "create-topic", "topic": "__transaction_state")", "the brokers create"},
      {R"("kind": "set-config", "topic": "orders", "config": {"retention.ms": "long"})",
       "retention.ms"},
      {R"("kind": "reset-offsets", "group": "billing", "topic": "orders.v2", "to": "latest")",
       "reads no such topic"},
      {R"("kind": "delete-topic", "topic": "orders"}, {"at": "2s", "kind": "elect-leaders", "topic": "orders")",
       "does not exist at that time"},
  };
  for (const auto& [keys, message] : cases) {
    EXPECT_THAT(refusal(shop, operations(fmt::format(R"({{"at": "1s", {}}})", keys))),
                HasSubstr(message))
        << keys;
  }
}

const std::string a_pipeline =
    R"(pipelines.copy={"from": "orders", "to": "orders.v2", "exactly_once": true})";

TEST(Pipelines, TakeTheSettingsOfBothClients) {
  const Scenario scenario = shop_with({a_pipeline, "pipelines.copy.config.request.timeout.ms=1234",
                                       "linger.ms=7", "max.poll.records=9"});
  const GroupSpec& pipeline = *scenario.find_group("copy");
  EXPECT_TRUE(pipeline.reads_committed());
  EXPECT_EQ(pipeline.settings.max_poll_records, 9);
  EXPECT_EQ(pipeline.settings.request_timeout, 1234ms);
  const ProducerSpec& output = *scenario.find_writer("copy");
  EXPECT_EQ(output.transactional_id(2), "copy-2");
  EXPECT_EQ(output.settings.linger, 7ms);
  EXPECT_EQ(output.settings.request_timeout, 1234ms);
}

TEST(Pipelines, ThatCouldNeverFinishAreRefused) {
  const std::pair<std::string, std::string_view> cases[] = {
      {R"(pipelines.back={"from": "orders.v2", "to": "orders"})", "in a circle"},
      {R"(pipelines.app={"from": "orders", "to": "orders.v2"})", "has this name already"},
      {"topics.orders.v2.config.cleanup.policy=compact", "they have no keys"},
      {"enable.auto.commit=true", "makes its own commits"},
      {"acks=1", "needs acks=all"},
      {"transaction.timeout.ms=3600000", "transaction.max.timeout.ms"},
      {"transaction.state.log.replication.factor=4", "needs 4 brokers"},
      {"faults.0.target=consumer:copy", "unknown target"},
      {R"(operations=[{"at": "1s", "kind": "delete-topic", "topic": "orders"}])",
       "could never finish"},
  };
  for (const auto& [change, message] : cases) {
    EXPECT_THAT(refusal(shop, {a_pipeline, change}), HasSubstr(message)) << change;
  }
}

TEST(Racks, HaveTheSameLatencyBothWaysUnlessBothAreGiven) {
  const std::string there = "cluster.network.rack_latency.east.west=30ms";
  const auto back = [](const std::vector<std::string>& changes) {
    return shop_with(changes).cluster.network.rack_latencies.at({"west", "east"});
  };
  EXPECT_EQ(back({there}), 30ms);
  EXPECT_EQ(back({there, "cluster.network.rack_latency.west.east=5ms"}), 5ms);
  EXPECT_THAT(refusal(shop, {"cluster.network.rack_latency.east.wets=1ms"}), HasSubstr("\"west\""));
}

}  // namespace
}  // namespace faultline::scenario
