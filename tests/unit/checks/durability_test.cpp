#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

/// Broker 2 takes over from broker 1 with what it has, and the others follow it.
void fail_over(ScriptedRun& run) {
  run.orders.elect(2, {2, 3});
  run.orders.repair();
}

TEST(Durability, AnUneventfulRunPasses) {
  ScriptedRun run({with_group});
  const ConsumerLife member = run.start_reading();
  run.produce(5);
  run.read(member, 0, 5);
  run.commit(member, 5);
  EXPECT_TRUE(run.judge.drained());
  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_TRUE(run.result.passed());
  EXPECT_EQ(run.result.totals.records, (RecordCounts{.sent = 5, .acked = 5, .consumed = 5}));
  EXPECT_THAT(run.result.warnings, IsEmpty());
}

TEST(Durability, ACutOffLeaderLosesWhatItAcknowledgedUnderAcksOne) {
  ScriptedRun run({"acks=1"});
  run.produce(1000);
  run.now = 10s;
  const Fault cut{.kind = FaultKind::network_partition,
                  .from = {{TargetKind::brokers}, {TargetKind::zookeepers}}};
  const FaultId fault = run.judge.fault_applied(cut, {"broker-1"}, {"broker-2", "broker-3"});
  run.now = 11s;
  run.produce_unreplicated(1200);
  run.now = 28s;
  run.judge.observe(event::BrokerLost{BrokerId(1)});
  run.orders.elect(2, {2, 3});
  run.now = 50s;
  run.judge.fault_healed(fault);
  run.orders.truncate(1, 1000);
  run.now = 51s;
  run.produce(3);
  run.orders.repair();

  EXPECT_THAT(run.violations(), ElementsAre("durability: settings"));
  EXPECT_EQ(run.first().message,
            "1,200 acknowledged records lost from orders-0 (offsets 1000..2199)");
  EXPECT_EQ(run.first().at, 11s);
  EXPECT_THAT(run.story(),
              ElementsAre("10s broker-1 cut off from brokers and ZooKeeper",
                          "11s the first of them is acknowledged", "28s broker-1's session ends",
                          "28s broker-2 leads orders-0, epoch 1, from offset 1000",
                          "50s broker-1 reconnected", "50s broker-1 truncates 1,200 records"));
  EXPECT_EQ(run.first().advice,
            "Your settings allow this: producer \"app\" has acks=1. Try --set acks=all");
  EXPECT_EQ(run.result.totals.records.lost, 1200);
  EXPECT_EQ(run.result.topics.at(0).figures.records.lost, 1200);
}

TEST(Durability, AcknowledgingBeforeTheWatermarkIsABugUnderAcksAll) {
  ScriptedRun run;
  run.produce_unreplicated();
  fail_over(run);
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug"));
  EXPECT_EQ(run.first().message, "1 acknowledged record lost from orders-0 (offset 0)");
}

TEST(Durability, AcksOneIsPromisedOnceTheWatermarkHasPassed) {
  ScriptedRun run({"acks=1"});
  run.produce_unreplicated();
  run.now += 1s;
  run.orders.commit();
  run.orders.truncate(2, 0);
  fail_over(run);
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug", "replicas: bug"));
}

TEST(Durability, AWatermarkThatPassesAnotherRecordAtTheOffsetPromisesNothing) {
  ScriptedRun run({"acks=1"});
  run.produce_unreplicated();
  fail_over(run);
  run.produce();
  EXPECT_THAT(run.violations(), ElementsAre("durability: settings"));
}

TEST(Durability, UnderAcksZeroARecordMayBeAnywhereButHasToBeSomewhere) {
  ScriptedRun run({"acks=0"});
  const RecordId arrives = run.send();
  run.acknowledge(arrives, Offset());
  run.acknowledge(run.send(), Offset());
  run.append(arrives);
  run.orders.commit();
  EXPECT_THAT(run.violations(), ElementsAre("durability: settings"));
  EXPECT_EQ(run.first().message, "1 acknowledged record lost from orders-0");
}

TEST(Durability, ARecordThatWasReadHasToStayEvenUnderAcksOne) {
  ScriptedRun run({with_group, "acks=1"});
  const RecordId id = run.send();
  run.append(id);
  run.read(run.start_reading(), 0, 1);
  run.history.failed(id, 0, "REQUEST_TIMED_OUT");
  fail_over(run);
  run.history.producer_ended(run.app);
  run.violations();
  EXPECT_EQ(run.first().cause, Cause::bug);
  EXPECT_EQ(run.first().message, "1 acknowledged or consumed record lost from orders-0 (offset 0)");
}

TEST(Durability, ARecordAtAnotherOffsetThanPromisedIsLost) {
  ScriptedRun run;
  const RecordId id = run.send();
  run.acknowledge(id, run.append(id) + 1);
  run.orders.commit();
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug"));
}

TEST(Durability, AnAcknowledgementFromNoPartitionIsABug) {
  ScriptedRun run;
  run.history.acknowledged(run.send(), 7, Offset(0));
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug"));
}

TEST(Durability, AFailedRecordMayOrMayNotBeThere) {
  ScriptedRun run;
  run.history.failed(run.send(), 0, "REQUEST_TIMED_OUT");
  const RecordId landed = run.send();
  run.history.failed(landed, 0, "NOT_ENOUGH_REPLICAS_AFTER_APPEND");
  run.produce();
  run.append(landed);
  run.orders.commit();
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(Durability, RetentionMayTakeRecordsThatAreOldEnough) {
  for (const auto& [setting, lawful] :
       {std::pair{"log.retention.ms=30000", true}, std::pair{"log.retention.bytes=1000", true},
        std::pair{"log.retention.ms=90000", false}}) {
    ScriptedRun run({setting});
    run.produce(3);
    run.now = 60s;
    run.orders.move_start(2);
    EXPECT_EQ(run.violations().empty(), lawful) << setting;
  }
}

TEST(Durability, AClockThatJumpsAgesRecords) {
  ScriptedRun run;
  run.produce(3);
  run.judge.fault_applied({.kind = FaultKind::clock_jump, .by = std::chrono::days(8)},
                          {"broker-1"});
  run.orders.move_start(3);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(Durability, ScatteredLossesAreReportedOnceWithTheirRanges) {
  ScriptedRun run;
  for (const int offset : {0, 1, 2, 5, 7, 8, 20, 30}) run.acknowledge(run.send(), Offset(offset));
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug"));
  EXPECT_THAT(run.first().message, HasSubstr("8 acknowledged records lost from orders-0 (offsets "
                                             "0..2, 5, 7..8 and 2 more)"));
}

}  // namespace
}  // namespace faultline::scenario
