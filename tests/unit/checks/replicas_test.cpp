#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

/// Broker 1 keeps a record that nobody else has, and broker 2 commits another in its place.
void leave_a_divergent_tail(ScriptedRun& run) {
  const RecordId doomed = run.send();
  run.append(doomed);
  run.history.failed(doomed, 0, "NOT_LEADER_OR_FOLLOWER");
  run.orders.elect(2, {2, 3});
  run.produce(2);
}

TEST(Replicas, LogsMayDifferUntilTheFollowerHasTruncated) {
  ScriptedRun run;
  leave_a_divergent_tail(run);
  run.orders.resync(1);
  run.orders.move_watermark(1, Offset(2));
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(Replicas, AFollowerThatKeepsADivergentTailIsCaughtWhenItsWatermarkPassesIt) {
  ScriptedRun run;
  leave_a_divergent_tail(run);
  run.orders.fetch(1);
  run.now = 5s;
  run.orders.move_watermark(1, Offset(2));
  run.orders.resync(1);
  EXPECT_THAT(run.violations(), ElementsAre("replicas: bug"));
  EXPECT_EQ(run.first().at, 5s);
  EXPECT_THAT(run.first().message,
              HasSubstr("broker-1 differs from the committed log of orders-0"));
}

TEST(Replicas, TheIsrIsComparedOnceMoreAtTheEnd) {
  ScriptedRun run;
  leave_a_divergent_tail(run);
  run.orders.fetch(1);
  run.orders.store(2, {1, 2, 3});
  EXPECT_THAT(run.violations(), ElementsAre("replicas: bug"));
}

TEST(Replicas, AFollowerHasToCopyItsLeadersBytes) {
  ScriptedRun run;
  const RecordId id = run.send();
  const Offset offset = run.append(id);
  run.orders.write(2, run.orders.logs[1][0].stamped({ProducerId(9), ProducerEpoch(0), 0}), false);
  run.orders.commit();
  run.acknowledge(id, offset);
  EXPECT_THAT(run.violations(), ElementsAre("integrity: bug", "replicas: bug"));
}

TEST(Replicas, ANewLeaderHasToHoldAllThatIsCommittedInTheOffsetsTopicToo) {
  ScriptedRun run;
  run.produce();
  run.offsets.store(1, {1, 2});
  run.store_commit(1);
  run.offsets.elect(3, {3});
  run.offsets.repair();
  EXPECT_THAT(run.violations(), ElementsAre("replicas: bug"));
  EXPECT_EQ(run.first().message,
            "broker-3 leads __consumer_offsets-0 in epoch 1 without committed offsets 0..0");
}

TEST(Replicas, ABrokerThatHearsLateOfAnOldEpochNeedNotHoldWhatCameSince) {
  ScriptedRun run;
  run.orders.store(3, {1, 2, 3});
  run.orders.elect(2, {1, 2});
  run.produce();
  run.judge.observe(
      event::LeadershipTaken{BrokerId(3), run.orders.name, LeaderEpoch(1), Offset(0)});
  run.orders.repair();
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(Replicas, TwoLeadersAreLawfulOnlyInDifferentEpochs) {
  for (const auto& [epoch, lawful] : {std::pair{0, true}, std::pair{1, false}}) {
    ScriptedRun run;
    run.orders.elect(2, {2, 3});
    run.orders.append_as_leader(1, LeaderEpoch(epoch), {});
    run.produce();
    run.orders.repair();
    EXPECT_EQ(run.violations().empty(), lawful);
  }
}

TEST(Replicas, NoLogStartsAboveTheWatermark) {
  ScriptedRun run({"log.retention.bytes=1"});
  run.produce();
  run.orders.move_start(1);
  run.produce_unreplicated();
  run.orders.move_start(2);
  run.orders.commit();
  EXPECT_THAT(run.violations(), ElementsAre("replicas: bug"));
  EXPECT_EQ(run.first().message,
            "broker-1 starts orders-0 at offset 2, above the high watermark of 1");
}

TEST(Replicas, ARestartMayLowerTheWatermarkAndUndoATruncation) {
  ScriptedRun run;
  run.produce(3);
  run.orders.move_watermark(3, Offset(3));
  run.judge.observe(event::Truncated{BrokerId(3), run.orders.name, Offset(3), Offset(1)});
  run.crash(FaultKind::kill, 3);
  run.restart(3, 3);
  run.orders.move_watermark(3, Offset(1));
  run.orders.elect(3, {1, 2, 3});
  run.produce();
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(Replicas, AfterAnUncleanElectionTheOldLeaderMayGoOnCommitting) {
  ScriptedRun run({"unclean.leader.election.enable=true"});
  run.orders.store(1, {1, 2});
  run.produce();
  run.orders.elect_uncleanly(3);
  run.orders.append_as_leader(1, LeaderEpoch(0), {});
  run.judge.observe(
      event::HighWatermarkMoved{BrokerId(1), run.orders.name, Offset(2), LeaderEpoch(0), true});
  run.produce();
  run.orders.repair();
  EXPECT_THAT(run.violations(), ElementsAre("durability: settings"));
}

}  // namespace
}  // namespace faultline::scenario
