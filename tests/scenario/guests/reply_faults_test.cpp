#include "core/wire/messages/metadata.hpp"
#include "scenarios/model/replies.hpp"
#include "tests/support/guest_run.hpp"

namespace faultline::scenario {
namespace {

using testing::Field;
using wire::ErrorCode;

/// Five seconds of two producers that retry without idempotence, one request at a time, and a fault
/// at 1 s. So each write that takes effect unknown to its producer leaves one duplicate.
RunResult with_fault(std::string_view fault, const std::vector<std::string>& settings = {}) {
  const std::string text = fmt::format(R"({{"duration": "5s",
    "topics": {{"orders": {{"assignment": [[1, 2, 3]]}}, "refunds": {{"assignment": [[2, 3, 1]]}}}},
    "producers": {{
      "app": {{"topic": "orders", "rate": 2, "config": {{"enable.idempotence": false}}}},
      "desk": {{"topic": "refunds", "rate": 2,
                "config": {{"enable.idempotence": false, "client.id": "till"}}}}}},
    "faults": [{{"at": "1s", {}}}]}})",
                                       fault);
  const auto loaded = load(text, "test", settings);
  if (!loaded) throw std::invalid_argument(loaded.error().message);
  return run(loaded->scenario, 1);
}

/// In "orders" and in "refunds".
std::pair<int, int> duplicates(const RunResult& result) {
  return {result.topics.at(0).figures.records.duplicated,
          result.topics.at(1).figures.records.duplicated};
}

TEST(ReplyFaults, StrikeOnlyTheirTargets) {
  const auto on = [](std::string_view target) {
    return duplicates(
        with_fault(fmt::format(R"("kind": "drop-response", "target": "{}")", target)));
  };
  EXPECT_EQ(on("broker-1"), std::pair(1, 0));
  EXPECT_EQ(on("leader:refunds-0"), std::pair(0, 1));
  EXPECT_EQ(on("producer:desk"), std::pair(0, 1));
  EXPECT_EQ(on("client:app-1"), std::pair(1, 0));
  EXPECT_EQ(on("client:till"), std::pair(0, 1));
}

TEST(ReplyFaults, StrikeAsOftenAsTheyAreCountedOrWhileTheyLast) {
  const auto with = [](std::string_view values) {
    return duplicates(with_fault(fmt::format(
                          R"("kind": "drop-response", "target": "producer:app", {})", values)))
        .first;
  };
  EXPECT_EQ(with(R"("count": 2)"), 2);
  EXPECT_EQ(with(R"("count": 2, "for": "3s")"), 2);
  EXPECT_GT(with(R"("for": "3s")"), 2);
}

TEST(ReplyFaults, ADuplicatesStoryTellsOfTheOneThatStruckAndOfNoOther) {
  const RunResult result =
      with_fault(R"("kind": "drop-response", "target": "broker-3", "for": "1s"},
      {"at": "2s", "kind": "drop-response", "target": "producer:app")");
  EXPECT_THAT(
      result.violations.at(0).story,
      testing::UnorderedElementsAre(Field(&StoryLine::text, "it is sent"),
                                    StoryLine{2s, "the next Produce reply of app-1 dropped"}));
}

TEST(ReplyFaults, IdempotenceMakesUpForALostReply) {
  const RunResult result = with_fault(R"("kind": "drop-response", "target": "brokers", "count": 3)",
                                      {"enable.idempotence=true"});
  EXPECT_TRUE(result.passed());
  EXPECT_EQ(result.totals.records, (RecordCounts{.sent = 20, .acked = 20}));
  EXPECT_THAT(result.faults_that_hit_nothing, IsEmpty());
  EXPECT_GT(result.steady.throughput.period, 2s);
}

TEST(ReplyFaults, ARefusedWriteIsInTheLogOnlyIfItsErrorSaysThatItMayBe) {
  const auto with = [](std::string_view error) {
    const RunResult result = with_fault(
        fmt::format(R"("kind": "error-response", "target": "producer:app", "error": "{}")", error));
    return std::pair(result.totals.records.duplicated, result.totals.records.failed);
  };
  EXPECT_EQ(with("NOT_LEADER_OR_FOLLOWER"), std::pair(0L, 0L));
  EXPECT_EQ(with("REQUEST_TIMED_OUT"), std::pair(1L, 0L));
  EXPECT_EQ(with("not-enough-replicas-after-append"), std::pair(1L, 0L));
  EXPECT_EQ(with("MESSAGE_TOO_LARGE"), std::pair(0L, 1L));
}

TEST(ReplyFaults, OneThatMeetsNoReplyHitsNothing) {
  const std::pair<std::string_view, std::string_view> misses[] = {
      {R"("target": "broker-3")", "broker-3"},
      {R"("target": "broker-3", "for": "forever")", "broker-3"},
      {R"("target": "broker-1", "api": "Fetch")", "broker-1"},  // followers' are spared
      {R"("target": "client:nobody")", "client:nobody"},
      {R"("target": "producer:app", "api": "EndTxn")", "app-1"}};
  for (const auto& [values, target] : misses) {
    SCOPED_TRACE(values);
    const RunResult result = with_fault(fmt::format(R"("kind": "drop-response", {})", values));
    EXPECT_TRUE(result.passed());
    EXPECT_THAT(result.faults, IsEmpty());
    EXPECT_THAT(result.faults_that_hit_nothing,
                ElementsAre(AppliedFault{1s, "drop-response", std::string(target)}));
  }
}

TEST(ReplyFaults, AWriteWithAcksZeroHasNoReplyToStrike) {
  const RunResult result = with_fault(
      R"("kind": "error-response", "target": "producer:app", "error": "NOT_ENOUGH_REPLICAS")",
      {"acks=0"});
  EXPECT_TRUE(result.passed());
  EXPECT_THAT(result.faults_that_hit_nothing, ElementsAre(Field(&AppliedFault::target, "app-1")));
}

TEST(ReplyFaults, TheWorkloadRecoversFromThoseOnEachApi) {
  const Scenario base = load(R"({"duration": "12s",
    "cluster": {"config": {"offsets.topic.num.partitions": 1, "group.initial.rebalance.delay.ms": 0,
                           "transaction.state.log.num.partitions": 1}},
    "topics": {"orders": {"replication_factor": 3}, "bills": {"replication_factor": 3}},
    "producers": {"app": {"topic": "orders", "rate": 5}},
    "pipelines": {"billing": {"from": "orders", "to": "bills", "exactly_once": true, "restart_every": "5s"}},
    "groups": {"audit": {"topics": ["bills"], "restart_every": "5s", "check_lag_every": "1s"}}})",
                             "test")
                            ->scenario;
  for (const FaultKind kind : {FaultKind::drop_response, FaultKind::error_response}) {
    for (const auto& [spelling, api] : tappable_apis) {
      SCOPED_TRACE(fmt::format("{} {}", name(kind), spelling));
      const bool of_partitions = api <= wire::ApiKey::metadata;
      Scenario scenario = base;
      scenario.faults.push_back({.at = 1s,
                                 .kind = kind,
                                 .targets = {{TargetKind::brokers}},
                                 .lasts = 11s,
                                 .api = api,
                                 .count = 2,
                                 .error = of_partitions ? ErrorCode::leader_not_available
                                                        : ErrorCode::coordinator_not_available});
      const RunResult result = run(scenario, 1);
      EXPECT_TRUE(result.passed()) << result.violations[0].message;
      EXPECT_THAT(result.faults_that_hit_nothing, IsEmpty());
      EXPECT_GE(result.totals.records.consumed, 120);
    }
  }
}

TEST(ReplyFaults, TellOutsideClientsApartByTheirIds) {
  GuestRun run;
  const Properties no_retries{{"retries", "0"}};
  GuestProducer struck(run, no_retries, "orders", "struck");
  GuestProducer spared(run, no_retries, "orders", "spared");
  run.refuse("struck", ErrorCode::not_enough_replicas);
  run.drop_reply("struck");
  spared.write({"a"});
  struck.write({"b", "c", "d"});

  EXPECT_THAT(spared.errors, IsEmpty());
  EXPECT_THAT(struck.errors,
              ElementsAre(ErrorCode::not_enough_replicas, ErrorCode::network_exception));
  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records().acked, 2);
}

TEST(ReplyFaults, OneForAnOutsideClientThatNeverComesHitsNothing) {
  GuestRun run;
  run.inject({.kind = FaultKind::drop_response,
              .targets = {client_named("absent"), client_named("absent")},
              .api = wire::ApiKey::produce});
  GuestProducer(run).write(1);

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_THAT(run.result.faults_that_hit_nothing,
              ElementsAre(Field(&AppliedFault::target, "client:absent")));
}

TEST(ReplyFaults, RefusedMetadataStillListsTheBrokers) {
  GuestRun run;
  run.refuse("app", ErrorCode::topic_authorization_failed, wire::ApiKey::metadata);
  const auto response = run.call("app", wire::MetadataRequest());

  ASSERT_TRUE(response);
  EXPECT_EQ(response->brokers.size(), 3U);
  EXPECT_EQ(response->topics.at(0).error_code, ErrorCode::topic_authorization_failed);
  EXPECT_THAT(response->topics.at(0).partitions, IsEmpty());
}

}  // namespace
}  // namespace faultline::scenario
