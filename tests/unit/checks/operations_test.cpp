#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

std::string one_operation(std::string_view keys) {
  return fmt::format(R"(operations=[{{"at": "1s", {}}}])", keys);
}

void carry_out(ScriptedRun& run) {
  run.judge.operation_began(run.scenario.operations.at(0));
  run.judge.operation_ended(run.scenario.operations.at(0));
}

TEST(Operations, OneThatNeverEndsFailsLiveness) {
  ScriptedRun run({one_operation(R"("kind": "elect-leaders")")});
  run.produce();
  run.judge.operation_began(run.scenario.operations.at(0));
  run.now = 10min;
  EXPECT_FALSE(run.judge.drained());
  EXPECT_THAT(run.violations(), ElementsAre("liveness: bug"));
  EXPECT_EQ(run.result.operations.at(0).ended, forever);
}

TEST(Operations, AddedPartitionsHaveToExist) {
  ScriptedRun run({one_operation(R"("kind": "add-partitions", "partitions": 2)")});
  run.produce();
  carry_out(run);
  EXPECT_THAT(run.violations(), ElementsAre("liveness: bug"));
  EXPECT_EQ(run.first().message, "orders-1 was never created");
}

TEST(Operations, ADeletedTopicLeavesNoLogBehind) {
  ScriptedRun run({one_operation(R"("kind": "delete-topic")")});
  run.produce();
  carry_out(run);
  for (const int broker : {1, 2, 3}) {
    EXPECT_FALSE(run.judge.drained());
    run.judge.observe(event::LogRemoved{BrokerId(broker), run.orders.name});
  }
  EXPECT_TRUE(run.judge.drained());
  EXPECT_THAT(run.violations_without_final_logs(), IsEmpty());
}

TEST(Operations, DeleteRecordsTakesOnlyWhatWasThere) {
  for (const int start : {1, 2}) {
    ScriptedRun run({one_operation(R"("kind": "delete-records")")});
    run.produce();
    carry_out(run);
    run.now = 5s;
    run.produce();
    run.orders.move_start(start);
    run.violations();
    EXPECT_EQ(run.result.totals.records.lost, start - 1);
  }
}

TEST(Operations, ALowerMinimumIsrWeakensTheContractOnlyOnceItIsSet) {
  for (const bool set : {false, true}) {
    ScriptedRun run({one_operation(R"("kind": "set-config", "config": {"min.insync.replicas": 1})"),
                     "expect.allow=liveness"});
    if (set) carry_out(run);
    run.produce();
    run.crash(FaultKind::wipe, 1);
    run.restart(1, 0);
    run.orders.elect(1, {1});
    run.orders.repair();
    EXPECT_THAT(run.violations(),
                testing::Contains(set ? "durability: settings" : "durability: bug"));
  }
}

TEST(Operations, AResetCountsAsTheGroupsCommit) {
  for (const bool stored : {true, false}) {
    ScriptedRun run(
        {with_group,
         one_operation(R"("kind": "reset-offsets", "group": "billing", "to": "latest")")});
    run.produce(3);
    const ConsumerLife first = run.start_reading();
    run.read(first, 0, 1);
    run.commit(first, 1);
    run.history.consumer_ended(first);
    run.history.commit_acknowledged(
        run.judge.reset_attempted("billing", run.orders.name, Offset(3)));
    carry_out(run);
    if (stored) run.store_commit(3);
    run.position(run.join("billing-1.2", 2), 3, PositionSource::committed);
    EXPECT_EQ(run.violations().empty(), stored);
  }
}

}  // namespace
}  // namespace faultline::scenario
