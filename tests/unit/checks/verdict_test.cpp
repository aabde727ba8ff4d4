#include "scenarios/checks/transfer.hpp"
#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

void produce_in(ScriptedRun& run, Duration latency) {
  const RecordId id = run.send();
  run.now += latency;
  run.deliver(id);
}

void lose_a_record(ScriptedRun& run) { run.acknowledge(run.send(), Offset(9)); }

TEST(Figures, LatencyCountsFromWhenARecordWasDue) {
  ScriptedRun run({with_group});
  const ConsumerLife member = run.start_reading();
  run.now = 1s;
  const RecordId id = run.send({}, 300ms);
  run.now += 5ms;
  run.deliver(id);
  run.now += 20ms;
  run.read(member, 0, 1);
  run.violations();
  EXPECT_EQ(run.result.totals.ack_latency, (Latency{305ms, 305ms, 305ms}));
  EXPECT_EQ(run.result.totals.end_to_end.max, 325ms);
  EXPECT_EQ(run.result.totals.unavailable, 5ms);
  EXPECT_EQ(run.result.topics.at(0).figures, run.result.totals);
}

TEST(Figures, ThroughputCountsWhatIsAcknowledgedWithinTheDuration) {
  ScriptedRun run({"expect.min_records_per_s=0.6"});
  run.produce(50);
  run.now = 101s;
  run.produce(50);
  EXPECT_THAT(run.violations(), ElementsAre("throughput: settings"));
  EXPECT_EQ(run.first().message,
            "0.5 records/s were acknowledged; expect.min_records_per_s is 0.6");
  EXPECT_EQ(run.result.totals.throughput.bytes_per_s(), 10);
}

TEST(Figures, LagIsTheMostThatAGroupHadYetToRead) {
  ScriptedRun run({with_group, "expect.max_lag_records=6"});
  const ConsumerLife member = run.start_reading();
  run.produce(5);
  run.read(member, 0, 4);
  run.produce(6);
  run.read(member, 4, 11);
  EXPECT_THAT(run.violations(), ElementsAre("throughput: settings"));
  EXPECT_EQ(run.result.totals.max_lag_records, 7);
}

TEST(Figures, RecordsThatWereLostAreNoLag) {
  ScriptedRun run({with_group, "acks=1", R"(groups.billing.start="2s")"});
  run.produce_unreplicated(50);
  run.now = 1s;
  run.orders.elect(2, {2, 3});
  run.produce(2);
  run.now = 2s;
  run.orders.repair();
  run.read(run.start_reading(), 0, 2);
  EXPECT_THAT(run.violations(), ElementsAre("durability: settings"));
  EXPECT_EQ(run.result.totals.max_lag_records, 2);
}

TEST(Figures, AMissedLatencyTellsOfTheFaultsAroundTheWorstMoment) {
  ScriptedRun run({"expect.max_ack_p99=50ms", "log.flush.interval.messages=1"});
  run.now = 1s;
  run.judge.fault_healed(run.fault(FaultKind::pause, "broker-3"));
  run.now = 60s;
  run.judge.fault_applied({.kind = FaultKind::slow_disk, .latency = 200ms}, {"broker-2"});
  run.now = 61s;
  produce_in(run, 400ms);
  run.now = 70s;
  run.fault(FaultKind::pause, "broker-3");
  EXPECT_THAT(run.violations(), ElementsAre("latency: settings"));
  EXPECT_THAT(run.story(),
              ElementsAre("60s disk of broker-2 slowed by 200 ms", "61s the slowest record is due",
                          "61.4s it is acknowledged"));
  EXPECT_THAT(run.first().advice, HasSubstr("flush.messages"));
}

TEST(Figures, AQueueIsNotBlamedOnAFailover) {
  for (const bool stalls : {true, false}) {
    ScriptedRun run({"expect.max_ack_p99=50ms"});
    const RecordId slow = run.send();
    for (int i = 0; i < 20; ++i) {
      run.now += 100ms;
      if (!stalls) run.history.acknowledged(run.send(), 0, Offset());
    }
    run.deliver(slow);
    run.violations();
    const std::string& advice = run.result.violations.back().advice;
    EXPECT_EQ(advice.find("zookeeper.session.timeout.ms") != std::string::npos, stalls);
  }
}

TEST(Figures, OneSlowRecordInAHundredLeavesTheP99Alone) {
  ScriptedRun run({"expect.max_ack_p99=50ms"});
  for (int i = 0; i < 99; ++i) produce_in(run, 5ms);
  produce_in(run, 1s);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(Figures, EndToEndLatencyIsMissedBySlowConsumersAndByNone) {
  ScriptedRun slow({with_group, "expect.max_end_to_end_p99=1s"});
  slow.produce();
  slow.now = 2s;
  slow.read(slow.start_reading(), 0, 1);
  EXPECT_THAT(slow.violations(), ElementsAre("latency: settings"));

  ScriptedRun unread({"expect.max_end_to_end_p99=1s"});
  unread.produce();
  EXPECT_THAT(unread.violations(), ElementsAre("latency: settings"));
}

TEST(Figures, AnIdlePartitionIsNotUnavailable) {
  ScriptedRun run({"expect.max_unavailable=1s"});
  produce_in(run, 5ms);
  run.now = 50s;
  produce_in(run, 5ms);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(Figures, AnOutageRunsOnThroughRecordsThatFail) {
  ScriptedRun run({"expect.max_unavailable=30s", "expect.max_failed=0"});
  run.now = 10s;
  const RecordId doomed = run.send();
  run.now = 25s;
  const RecordId patient = run.send();
  run.now = 30s;
  run.history.failed(doomed, 0, "REQUEST_TIMED_OUT");
  run.now = 45s;
  run.deliver(patient);
  EXPECT_THAT(run.violations(), ElementsAre("availability: settings", "availability: settings"));
  EXPECT_EQ(run.first().message,
            "orders-0 acknowledged nothing for 35 s; expect.max_unavailable is 30 s");
  EXPECT_EQ(run.result.violations[1].message, "1 send failed; expect.max_failed is 0");
}

TEST(Figures, AnOutageCountsThoughANewerRecordIsAcknowledgedFirst) {
  ScriptedRun run;
  const RecordId old = run.send();
  run.now = 30s;
  run.app = run.history.producer_started("app", "app-2.1");
  produce_in(run, 1s);
  run.now = 32s;
  run.deliver(old);
  run.violations();
  EXPECT_EQ(run.result.totals.unavailable, 31s);
}

TEST(Verdict, AnAllowedCheckMayFailOrHold) {
  for (const bool lose : {true, false}) {
    ScriptedRun run({R"(expect.allow=["durability"])"});
    run.produce();
    if (lose) lose_a_record(run);
    EXPECT_EQ(run.violations().size(), lose ? 1U : 0U);
    EXPECT_TRUE(run.result.passed());
  }
}

TEST(Verdict, ACheckUnderViolatesHasToFail) {
  for (const bool lose : {true, false}) {
    ScriptedRun run({R"(expect.violates=["durability"])"});
    run.produce();
    if (lose) lose_a_record(run);
    run.violations();
    EXPECT_EQ(run.result.passed(), lose);
  }
}

TEST(Verdict, WhatFailsTheRunComesFirst) {
  ScriptedRun run({R"(expect.violates=["durability"])", "expect.min_records_per_s=100"});
  lose_a_record(run);
  EXPECT_THAT(run.violations(), ElementsAre("throughput: settings", "durability: bug"));
  EXPECT_FALSE(run.result.passed());
}

TEST(Verdict, ARunWithNothingAcknowledgedFailsWhateverItAllows) {
  ScriptedRun run({R"(expect.allow=["availability"])"});
  run.history.failed(run.send(), 0, "MESSAGE_TOO_LARGE");
  EXPECT_THAT(run.violations(), ElementsAre("availability: settings"));
  EXPECT_THAT(run.first().message, HasSubstr("MESSAGE_TOO_LARGE"));
  EXPECT_FALSE(run.result.passed());
}

TEST(Verdict, AnAssertionIsTheOnlyViolationOfTheRunThatItEnds) {
  ScriptedRun run({R"(expect.violates=["durability"])", "expect.min_records_per_s=100"});
  run.send();
  run.fault(FaultKind::wipe, "zookeeper-1");
  run.judge.assertion_failed("broker-2", "offsets went back");
  EXPECT_THAT(run.violations_without_final_logs(), ElementsAre("assertion: bug"));
  EXPECT_EQ(run.first().message, "on broker-2: offsets went back");
}

TEST(Verdict, ALivelockFailsLiveness) {
  ScriptedRun run;
  run.judge.livelocked("broker-1 ran a million handlers");
  EXPECT_THAT(run.violations_without_final_logs(), ElementsAre("liveness: bug"));
}

TEST(Verdict, ARunThatNeverReachesTimeZeroIsABugUnlessItsSettingsExplainIt) {
  const std::pair<std::string, Cause> cases[] = {
      {"cluster.disk=hdd", Cause::bug},
      {"cluster.network.latency=30s", Cause::settings},
      {"cluster.network.bandwidth=1kbit/s", Cause::settings},
      {"producers.app.config.request.timeout.ms=1", Cause::settings},
      {"socket.request.max.bytes=100", Cause::settings},
      {"auto.offset.reset=none", Cause::settings}};
  for (const auto& [setting, cause] : cases) {
    const ScriptedRun run({with_group, setting});
    const RunResult result = Judge(run.scenario, 1, [] { return 0s; }).finish();
    ASSERT_EQ(result.violations.size(), 1U);
    EXPECT_EQ(result.violations[0].check, CheckName::liveness);
    EXPECT_EQ(result.violations[0].cause, cause) << setting;
  }
}

TEST(Verdict, AStoryTellsOfEachEndOfASessionOnce) {
  ScriptedRun run({"expect.max_unavailable=1s"});
  const RecordId id = run.send();
  for (const Duration at : {1s, 2s}) {
    run.now = at;
    run.judge.observe(event::BrokerLost{BrokerId(2)});
  }
  run.deliver(id);
  run.violations();
  EXPECT_THAT(run.story(), ElementsAre("0s records begin to wait", "1s broker-2's session ends",
                                       "2s the wait ends"));
}

TEST(Verdict, TheCoordinationCheckHearsZooKeeper) {
  ScriptedRun run;
  run.produce();
  run.judge.observe(event::ZooKeeperWriteAcknowledged{1, 5});
  EXPECT_THAT(run.violations(), ElementsAre("coordination: bug"));
}

TEST(Verdict, FaultsAreListedByNodeAndSoAreThoseThatHitNothing) {
  ScriptedRun run;
  run.now = 3s;
  const Fault pause{.kind = FaultKind::pause, .targets = {{TargetKind::followers, "orders", 0}}};
  run.judge.fault_applied(pause, {"broker-2", "broker-3"});
  run.judge.fault_healed(run.judge.fault_applied(pause, {}));
  run.violations();
  EXPECT_THAT(run.result.faults, ElementsAre(AppliedFault{3s, "pause", "broker-2"},
                                             AppliedFault{3s, "pause", "broker-3"}));
  EXPECT_THAT(run.result.faults_that_hit_nothing,
              ElementsAre(AppliedFault{3s, "pause", "followers:orders-0"}));
}

TEST(Verdict, AResultCrossesAPipeWholeOrNotAtAll) {
  ScriptedRun run({"acks=1"});
  run.fault(FaultKind::pause, "broker-1");
  produce_in(run, 5ms);
  lose_a_record(run);
  run.violations();
  run.result.trace_hash = UINT64_MAX;
  run.result.warnings = {std::string(70'000, 'w')};
  const std::string bytes = pack(run.result);
  EXPECT_EQ(unpack<RunResult>(bytes), run.result);
  EXPECT_FALSE(unpack<RunResult>(bytes.substr(0, bytes.size() - 1)));
}

}  // namespace
}  // namespace faultline::scenario
