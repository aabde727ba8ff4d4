#include "core/wire/batch_builder.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/produce.hpp"
#include "tests/support/guest_run.hpp"

namespace faultline::scenario {
namespace {

using client::Admin;
using wire::ErrorCode;

const Properties without_idempotence{{"enable.idempotence", "false"}};
const Properties transactional{{"transactional.id", "app"}};

wire::ProduceRequest writing(std::string_view value, wire::ProducerStamp stamp = {},
                             const std::string& topic = "orders") {
  wire::BatchBuilder batch;
  batch.add({.timestamp = WallTime(1s), .value = as_bytes(value)});
  return {.timeout_ms = 5s, .topic_data = {{topic, {{0, batch.build(stamp).bytes()}}}}};
}

class GuestAdmin {
 public:
  explicit GuestAdmin(GuestRun& run)
      : run_(run), admin_(run.runtime_of("admin"), run.settings_of("admin")) {}

  void create(const std::string& topic,
              std::vector<wire::CreateTopicsRequest::Config> config = {}) {
    const Admin::NewTopic wanted{.name = topic,
                                 .assignments = {{0, {BrokerId(1), BrokerId(2), BrokerId(3)}}},
                                 .configs = std::move(config)};
    succeed([&](auto done) { return admin_.create_topics({wanted}, std::move(done)); });
  }
  void grow(const std::string& topic, int partitions) {
    succeed([&](auto done) {
      return admin_.create_partitions({{topic, partitions}}, std::move(done));
    });
  }
  void remove(const std::string& topic) {
    succeed([&](auto done) { return admin_.delete_topics({topic}, std::move(done)); });
    run_.run_for(1s);
  }
  void delete_records(const TopicPartition& partition, Offset before) {
    ASSERT_TRUE(run_.await<client::AdminResult<Admin::Deletions>>(
        [&](auto done) { return admin_.delete_records({{partition, before}}, std::move(done)); }));
  }

 private:
  using Outcomes = client::AdminResult<Admin::TopicOutcomes>;

  void succeed(const std::function<Handle(Callback<Outcomes>)>& start) {
    const Outcomes outcomes = run_.await(start);
    ASSERT_TRUE(outcomes);
    ASSERT_EQ(outcomes->at(0).error, ErrorCode::none);
  }

  GuestRun& run_;
  Admin admin_;
};

TEST(GuestWrites, AreFollowedThroughEachCodecAndALeadersDeath) {
  GuestRun run({"topics.orders.config.message.timestamp.type=LogAppendTime"});
  std::deque<GuestProducer> producers;
  for (const char* codec : {"none", "gzip", "snappy", "lz4", "zstd"}) {
    producers.emplace_back(run, Properties{{"compression.type", codec}}).write(10);
  }
  run.inject({.kind = FaultKind::kill, .targets = {leader_of_orders}});
  for (GuestProducer& app : producers) app.write(10);

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records(), (RecordCounts{.sent = 100, .acked = 100}));
  EXPECT_THAT(run.result.warnings, IsEmpty());
}

TEST(GuestWrites, ALossNamesTheClientAndItsAcks) {
  for (const std::string acks : {"1", "0"}) {
    GuestRun run;
    GuestProducer app(run, {{"acks", acks}, {"compression.type", "lz4"}});
    app.write(5);
    run.run_for(1s);
    run.cut_off(leader_of_orders);
    app.write(7);
    run.run_for(10s);

    EXPECT_THAT(run.violations(), ElementsAre("durability, lost: settings"));
    EXPECT_EQ(run.records(), (RecordCounts{.sent = 12, .acked = 12, .lost = 7}));
    EXPECT_THAT(run.first().advice,
                HasSubstr("client \"app\" has acks=" + acks + ". Try acks=all"));
  }
}

TEST(GuestWrites, WithAcksAllALeaderThatIsCutOffLosesNothing) {
  GuestRun run;
  GuestProducer app(run);
  run.cut_off(leader_of_orders);
  app.write(7);

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records(), (RecordCounts{.sent = 7, .acked = 7}));
}

TEST(GuestWrites, ARecordWhoseAcknowledgementWasDroppedMayBeLost) {
  GuestRun run;
  GuestProducer app(run, {{"acks", "1"}, {"retries", "0"}});
  run.cut_off(leader_of_orders);
  run.drop_reply("app");
  app.write(1);
  run.run_for(10s);

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records(), RecordCounts{.sent = 1});
}

TEST(GuestWrites, AnIdempotentRetryIsTheSameRecord) {
  GuestRun run;
  GuestProducer app(run);
  run.drop_reply("app");
  app.write({"a", "b"});

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records(), (RecordCounts{.sent = 2, .acked = 2}));
  EXPECT_THAT(run.result.faults, testing::SizeIs(1));
}

TEST(GuestWrites, AnOldTimestampLetsARetryOutliveItsProducersId) {
  GuestRun run({"log.retention.check.interval.ms=1000", "topics.orders.config.retention.ms=-1"});
  const auto request = writing("a", {ProducerId(7), ProducerEpoch(0), 0});
  run.drop_reply("app");
  ASSERT_FALSE(run.call("app", request));
  run.run_for(5s);
  ASSERT_TRUE(run.call("app", request));

  EXPECT_THAT(run.violations(), ElementsAre("duplicates, retried: settings"));
  EXPECT_EQ(run.records().duplicated, 1);
  EXPECT_THAT(run.first().advice, HasSubstr("producer.id.expiration.ms"));
}

TEST(GuestWrites, RetentionGoesByTheTimestampThatAGuestChose) {
  GuestRun run({"log.retention.check.interval.ms=1000"});
  GuestProducer app(run);
  app.send("a", {.timestamp = run.runtime_of("app").clock().wall_time() - std::chrono::days(8)});
  run.run_for(5s);
  const auto fetched =
      run.call("app", wire::FetchRequest{.topics = {{"orders", {{.fetch_offset = Offset(0)}}}}});
  ASSERT_EQ(fetched->responses.at(0).partitions.at(0).error_code, ErrorCode::offset_out_of_range);

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records().acked, 1);
}

TEST(GuestWrites, WithoutIdempotenceOnlyTheHeaderShowsARetry) {
  for (const bool named : {true, false}) {
    GuestRun run({named ? "topics.orders.id_header=id" : "topics.orders.id_header=null"});
    GuestProducer app(run, without_idempotence);
    run.drop_reply("app");
    app.write({"a", "b"});

    EXPECT_EQ(run.violations().size(), named ? 1U : 0U);
    EXPECT_EQ(run.records(), (RecordCounts{.sent = 3, .acked = 2, .duplicated = named ? 1 : 0}));
    if (named) {
      EXPECT_THAT(run.first().advice, HasSubstr("client \"app\" has no idempotence"));
    }
  }
}

TEST(GuestWrites, IdempotenceDoesNotCoverAnApplicationsOwnResend) {
  GuestRun run({"topics.orders.assignment=[[1, 2, 3], [2, 3, 1]]"});
  GuestProducer app(run);
  app.send("a", {.partition = 0});
  app.send("b", {.partition = 0});
  app.flush();
  app.send("b", {.partition = 1});
  app.flush();

  EXPECT_THAT(run.violations(), ElementsAre("duplicates, sent again: settings"));
  EXPECT_THAT(run.first().message, HasSubstr("\"b\""));
  EXPECT_THAT(run.first().advice, HasSubstr("the application behind client \"app\""));
}

TEST(GuestWrites, RecordsWithoutTheHeaderMayBeAlikeInEveryByte) {
  GuestRun run;
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(run.call("app", writing("tick")));

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records(), (RecordCounts{.sent = 3, .acked = 3}));
}

TEST(GuestWrites, ARefusedBatchIsOvertakenUnlessItsProducerIsIdempotent) {
  for (const bool idempotent : {true, false}) {
    GuestRun run({"cluster.network.latency=10ms"});
    GuestProducer app(run, idempotent ? Properties() : without_idempotence);
    app.write({"a"});
    run.refuse("app", ErrorCode::not_enough_replicas);
    app.send("b");
    run.run_for(10ms);
    app.write({"c"});

    if (idempotent) {
      EXPECT_THAT(run.violations(), IsEmpty());
    } else {
      EXPECT_THAT(run.violations(), ElementsAre("ordering, retried: settings"));
    }
    EXPECT_EQ(run.records().acked, 3);
  }
}

TEST(GuestWrites, ProducersThatShareAClientIdHaveNoOrderBetweenThem) {
  GuestRun run;
  GuestProducer first(run, without_idempotence);
  GuestProducer second(run, without_idempotence);
  run.refuse("app", ErrorCode::not_enough_replicas);
  first.send("a");
  run.run_for(20ms);
  second.write({"b"});
  ASSERT_EQ(first.acknowledged, 0);
  first.flush();

  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(GuestWrites, ASequenceNumberThatIsUsedTwiceLosesABatch) {
  GuestRun run;
  const wire::ProducerStamp stamp{ProducerId(7), ProducerEpoch(0), 0};
  ASSERT_TRUE(run.call("app", writing("a", stamp)));
  ASSERT_TRUE(run.call("app", writing("b", stamp)));

  EXPECT_THAT(run.violations(), ElementsAre("durability, sequence reused: settings"));
}

TEST(GuestWrites, AFirstBatchThatIsOvertakenIsLostUnlessItsProducerKnowsBetter) {
  const auto after = [](ErrorCode refusal, bool retried) {
    GuestRun run;
    const auto first = writing("a", {ProducerId(7), ProducerEpoch(0), 0});
    run.refuse("app", refusal);
    EXPECT_TRUE(run.call("app", first));
    EXPECT_TRUE(run.call("app", writing("b", {ProducerId(7), ProducerEpoch(0), 1})));
    EXPECT_TRUE(!retried || run.call("app", first));
    return run.violations();
  };
  EXPECT_THAT(after(ErrorCode::not_enough_replicas, false),
              ElementsAre("durability, sequence skipped: settings"));
  EXPECT_THAT(after(ErrorCode::not_enough_replicas, true), IsEmpty());
  EXPECT_THAT(after(ErrorCode::message_too_large, false), IsEmpty());
  // That error follows an append.
  EXPECT_THAT(after(ErrorCode::request_timed_out, false), IsEmpty());
}

TEST(GuestWrites, WhatBrokersRefuseIsPassedOver) {
  GuestRun run;
  wire::ProduceRequest garbage = writing("a");
  garbage.topic_data[0].partition_data[0].records = Bytes::copy_of(std::string(100, 'x'));
  wire::ProduceRequest odd_acks = writing("b");
  odd_acks.acks = 2;
  for (const auto& request : {garbage, odd_acks, writing("c", {}, "nowhere"),
                              writing("d", {}, std::string(offsets_topic))}) {
    const auto response = run.call("app", request);
    ASSERT_TRUE(response);
    EXPECT_NE(response->responses.at(0).partition_responses.at(0).error_code, ErrorCode::none);
  }

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records(), RecordCounts());
  EXPECT_THAT(run.result.warnings, ElementsAre(HasSubstr("none was checked")));
}

TEST(GuestTransactions, WhatWasAbortedMayBeSentAgainInAnyOrder) {
  GuestRun run;
  GuestProducer app(run, transactional);
  app->begin_transaction();
  app.write({"a", "b"});
  ASSERT_EQ(app.abort(), ErrorCode::none);
  app->begin_transaction();
  app.write({"c", "b", "a"});
  ASSERT_EQ(app.commit(), ErrorCode::none);

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records(), (RecordCounts{.sent = 5, .acked = 5}));
}

TEST(GuestTransactions, WhatWasCommittedTwiceIsADuplicate) {
  GuestRun run;
  GuestProducer app(run, transactional);
  for (int i = 0; i < 2; ++i) {
    app->begin_transaction();
    app.write({"a"});
    ASSERT_EQ(app.commit(), ErrorCode::none);
  }

  EXPECT_THAT(run.violations(), ElementsAre("duplicates, sent again: settings"));
}

TEST(GuestTransactions, OneMayBeLeftOpenBesideTheWorkloads) {
  GuestRun run(
      {R"(producers={"own": {"rate": 1, "config": {"transactional.id": "own"}}})", "settle=3m"});
  GuestProducer app(run, {{"transactional.id", "app"}, {"transaction.timeout.ms", "900000"}});
  app->begin_transaction();
  app.write({"a"});
  run.run_for(2s);

  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(GuestTopics, OneThatAGuestCreatesAndGrowsIsJudged) {
  GuestRun run;
  GuestAdmin admin(run);
  admin.create("mine");
  admin.grow("mine", 2);
  run.run_for(1s);
  GuestProducer app(run, {{"acks", "1"}}, "mine");
  app.send("a", {.partition = 1});
  app.flush();
  run.run_for(1s);
  run.cut_off({TargetKind::broker, "", 1});
  app.send("b", {.partition = 0});
  app.flush();
  run.run_for(10s);

  EXPECT_THAT(run.violations(), ElementsAre("durability, lost: settings"));
  EXPECT_THAT(run.first().message, HasSubstr("1 acknowledged record lost from mine-0"));
  EXPECT_EQ(run.result.topics.at(1).figures.records,
            (RecordCounts{.sent = 2, .acked = 2, .lost = 1}));
}

TEST(GuestTopics, OneThatIsCreatedOnDemandIsHeldToItsOneReplica) {
  GuestRun run;
  GuestProducer app(run, {}, "mine");
  app.write(3);
  run.inject({.kind = FaultKind::wipe, .targets = {{TargetKind::leader, "mine", 0}}, .lasts = 1s});
  run.run_for(10s);

  EXPECT_THAT(run.violations(), ElementsAre("durability, lost: settings"));
  EXPECT_EQ(run.records().lost, 3);
}

TEST(GuestTopics, CompactionAndDeletionThatAGuestAsksForLoseNothing) {
  GuestRun run({"log.cleaner.backoff.ms=100"});
  GuestAdmin admin(run);
  admin.create("mine", {{"cleanup.policy", "compact"}, {"segment.ms", "100"}});
  GuestProducer keyed(run, {}, "mine");
  for (int i = 0; i < 20; ++i) {
    keyed.send(std::to_string(i), {.key = as_bytes(i % 2 == 0 ? "even" : "odd")});
    run.run_for(200ms);
  }
  GuestProducer app(run);
  app.write({"a", "b", "c"});
  admin.delete_records({"orders", 0}, Offset(2));
  const auto first = run.call(
      "app",
      wire::FetchRequest{
          .topics = {{"mine", {{.fetch_offset = Offset(0), .partition_max_bytes = 1 << 20}}}}});
  ASSERT_TRUE(first);

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records().acked, 23);
  EXPECT_THAT(run.records().consumed, testing::AllOf(testing::Ge(2), testing::Lt(20)));
}

TEST(GuestTopics, ANameMayBeUsedAgainButIsNoLongerJudged) {
  GuestRun run;
  GuestAdmin admin(run);
  for (int life = 0; life < 3; ++life) {
    if (life > 0) admin.remove("mine");
    admin.create("mine");
    GuestProducer(run, {}, "mine").write(3);
  }

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_THAT(run.result.warnings,
              ElementsAre(HasSubstr("\"mine\" was deleted and created again")));
}

TEST(GuestTopics, TheWorkloadReadsAndForwardsAGuestsRecords) {
  GuestRun run({R"(topics.bills={"replication_factor": 3})",
                R"(pipelines={"billing": {"from": "orders", "to": "bills", "exactly_once": true}})",
                R"(groups={"audit": {"topics": ["orders", "bills"]}})"});
  GuestProducer(run).write(10);
  GuestProducer(run, {}, "bills").write(1);
  run.run_for(1s);

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records(), (RecordCounts{.sent = 21, .acked = 21, .consumed = 31}));
}

}  // namespace
}  // namespace faultline::scenario
