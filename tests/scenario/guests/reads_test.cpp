#include "core/client/consumer/consumer.hpp"
#include "core/wire/messages/fetch.hpp"
#include "tests/support/guest_run.hpp"

namespace faultline::scenario {
namespace {

using wire::ErrorCode;

const TopicPartition orders{"orders", 0};

/// An outside member of a group, which reads "orders" from the start and commits only when told.
class GuestConsumer : private client::ConsumerListener {
 public:
  explicit GuestConsumer(GuestRun& run, Properties config = {}, const std::string& id = "reader")
      : run_(run),
        consumer_(run.runtime_of(id), run.settings_of(id, parse(std::move(config))), *this) {
    consumer_.subscribe({"orders"});
    poll();
    run.run_until([this] { return consumer_.position(orders).has_value(); });
  }

  client::Consumer* operator->() { return &consumer_; }

  void read_until(std::size_t count) {
    run_.run_until([&] { return read >= count; });
  }
  ErrorCode commit(std::int64_t offset) {
    return run_.await<ErrorCode>(
        [&](auto done) { return consumer_.commit({{orders, {Offset(offset)}}}, std::move(done)); });
  }

  std::size_t read = 0;

 private:
  static ConsumerSettings parse(Properties config) {
    config.insert({{"group.id", "billing"},
                   {"auto.offset.reset", "earliest"},
                   {"enable.auto.commit", "false"}});
    return *parse_consumer_settings(config);
  }
  void poll() {
    poll_ = consumer_.poll(forever, [this](const client::Consumer::PollResult& result) {
      if (result) {
        for (const auto& [partition, records] : *result) read += records.size();
      }
      poll();
    });
  }

  GuestRun& run_;
  client::Consumer consumer_;
  Handle poll_;
};

TEST(GuestReads, ACommitMayGoAsFarAsWhatWasFetched) {
  GuestRun run;
  GuestProducer(run).write(10);
  GuestConsumer reader(run);
  reader.read_until(10);
  ASSERT_EQ(reader.commit(10), ErrorCode::none);
  ASSERT_EQ(reader.commit(3), ErrorCode::none);

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records(), (RecordCounts{.sent = 10, .acked = 10, .consumed = 10}));
}

TEST(GuestReads, ACommitThatGoesOneFurtherIsCaught) {
  GuestRun run;
  GuestProducer(run).write(10);
  GuestConsumer reader(run);
  reader.read_until(10);
  ASSERT_EQ(reader.commit(11), ErrorCode::none);

  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups, committed past fetched: settings"));
  EXPECT_EQ(run.first().message,
            "group \"billing\" committed offset 11 in orders-0, having fetched only up to 10");
}

TEST(GuestReads, ACommitThatIsRefusedDoesNoHarm) {
  GuestRun run;
  GuestConsumer reader(run);
  run.refuse("reader", ErrorCode::offset_metadata_too_large, wire::ApiKey::offset_commit);
  ASSERT_EQ(reader.commit(11), ErrorCode::offset_metadata_too_large);

  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(GuestReads, AGroupNeedNotDrain) {
  GuestRun run;
  GuestProducer app(run);
  app.write(5);
  GuestConsumer(run).read_until(5);
  app.write(5);
  const Duration end = run.now();

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records().consumed, 5);
  EXPECT_LT(run.now() - end, 5s);
}

TEST(GuestReads, APositionMayComeFromAResetOrFromTheGroup) {
  GuestRun run;
  GuestProducer(run).write(10);
  // It can fetch nothing, so only its look-ups tell where it is.
  run.inject({.kind = FaultKind::drop_response,
              .targets = {{TargetKind::outside}},
              .api = wire::ApiKey::fetch});
  const Properties latest{{"auto.offset.reset", "latest"}, {"session.timeout.ms", "6000"}};
  ASSERT_EQ(GuestConsumer(run, latest, "first").commit(10), ErrorCode::none);
  ASSERT_EQ(GuestConsumer(run, {}, "second").commit(10), ErrorCode::none);

  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.records().consumed, 0);
}

TEST(GuestReads, ASeekCountsEvenIfAnotherConsumerHasTheSameClientId) {
  GuestRun run;
  GuestProducer(run).write(10);
  run.inject({.kind = FaultKind::drop_response,
              .targets = {{TargetKind::outside}},
              .api = wire::ApiKey::fetch});
  GuestConsumer seeker(run);
  seeker->seek(orders, {Offset(8)});
  run.run_for(3s);
  ASSERT_FALSE(run.call("reader",
                        wire::FetchRequest{.topics = {{"orders", {{.fetch_offset = Offset(0)}}}}}));
  ASSERT_EQ(seeker.commit(8), ErrorCode::none);

  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(GuestReads, AToolThatNeverFetchesMayMoveAGroup) {
  GuestRun run;
  GuestProducer(run).write(10);
  client::Admin tool(run.runtime_of("tool"), run.settings_of("tool"));
  ASSERT_TRUE(run.await<client::AdminResult<client::Admin::Done>>([&](auto done) {
    return tool.commit_offsets("billing", {{orders, Offset(10)}}, std::move(done));
  }));

  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(GuestReads, ATransactionMayCommitWhatAnotherClientHasFetchedAndNoMore) {
  for (const std::int64_t offset : {10, 11}) {
    GuestRun run;
    GuestProducer(run).write(10);
    GuestConsumer reader(run);
    reader.read_until(10);
    GuestProducer writer(run, {{"transactional.id", "writer"}}, "orders", "writer");
    writer->begin_transaction();
    ASSERT_EQ(ErrorCode::none, run.await<ErrorCode>([&](auto done) {
      return writer->send_offsets({{orders, {Offset(offset)}}}, reader->group_metadata(),
                                  std::move(done));
    }));
    ASSERT_EQ(writer.commit(), ErrorCode::none);

    EXPECT_EQ(std::ssize(run.violations()), offset - 10);
  }
}

TEST(GuestReads, ARecordThatWasReadMayNotBeLostEvenIfItWasNeverAcknowledged) {
  GuestRun run;
  GuestProducer app(run, {{"retries", "0"}});
  run.drop_reply("app");
  app.write(1);
  GuestConsumer(run).read_until(1);
  run.inject({.kind = FaultKind::wipe, .targets = {{TargetKind::brokers}}, .lasts = 1s});
  run.run_for(10s);

  EXPECT_THAT(run.violations(), ElementsAre("durability, lost: settings"));
  EXPECT_EQ(run.records(), (RecordCounts{.sent = 1, .consumed = 1, .lost = 1}));
}

TEST(GuestReads, AGuestInTheScenariosOwnGroupIsNoBug) {
  GuestRun run({R"(groups={"billing": {"config": {"auto.commit.interval.ms": 100}}})"});
  GuestProducer app(run);
  // The range assignor gives the one partition to the first member by name.
  GuestConsumer intruder(run, {}, "a");
  app.write(10);
  intruder.read_until(10);

  EXPECT_THAT(run.violations(), ElementsAre(testing::EndsWith(": settings")));
  EXPECT_THAT(run.first().advice, HasSubstr("another group.id"));
}

TEST(Guests, RandomFaultsRaiseNoAlarmOverClientsThatKeepTheRules) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    SCOPED_TRACE(seed);
    GuestRun run({"topics.orders.assignment=[[1, 2, 3], [2, 3, 1]]",
                  R"(chaos={"every": "4s", "targets": ["brokers", "zookeepers", "outside"],
                            "kinds": ["kill", "stop", "pause", "network-partition",
                                      "reset-connections", "drop-response", "error-response"]})"},
                 seed);
    GuestProducer plain(run, {{"compression.type", "zstd"}}, "orders", "plain");
    GuestProducer atomic(run, {{"transactional.id", "atomic"}}, "orders", "atomic");
    const GuestConsumer reader(
        run, {{"enable.auto.commit", "true"}, {"auto.commit.interval.ms", "500"}});
    for (int round = 0; run.now() < 60s; ++round) {
      plain.send(fmt::format("plain {}", round));
      if (atomic->begin_transaction() == ErrorCode::none) {
        atomic.write(2);
        if (round % 3 == 0 || atomic.commit() != ErrorCode::none) atomic.abort();
      }
      run.run_for(300ms);
    }

    EXPECT_THAT(run.violations(), IsEmpty()) << run.first().message;
    EXPECT_GE(run.records().acked, plain.acknowledged + atomic.acknowledged);
    EXPECT_GT(run.records().acked, 0);
  }
}

}  // namespace
}  // namespace faultline::scenario
