#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

/// A run in which the first member has read all five records.
class ConsumerGroups : public testing::Test {
 protected:
  ConsumerGroups() {
    run.produce(5);
    run.read(first, 0, 5);
  }

  ScriptedRun run{{with_group}};
  ConsumerLife first = run.start_reading();
};

TEST_F(ConsumerGroups, AGenerationGivesAPartitionOneOwner) {
  run.join("billing-2.1", 1);
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: bug"));
  EXPECT_EQ(run.first().message, "generation 1 gave orders-0 to both billing-1.1 and billing-2.1");
}

TEST_F(ConsumerGroups, AStaticMemberReturnsToItsGeneration) {
  run.history.consumer_ended(first);
  run.join("billing-1.2", 1);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST_F(ConsumerGroups, AMemberIsGivenOnlyItsGroupsTopics) {
  run.history.assigned(first, Generation(2), {&run.offsets.name, 1});
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: bug"));
}

TEST_F(ConsumerGroups, TheNextOwnerHasToBeGivenTheAcknowledgedCommit) {
  run.commit(first, 2);
  run.commit(first, 5);
  run.position(run.join("billing-2.1", 2), 2, PositionSource::committed);
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: bug"));
  EXPECT_EQ(run.first().message,
            "group \"billing\" lost its commit of offset 5 in orders-0: "
            "billing-2.1 was given offset 2");
}

TEST_F(ConsumerGroups, TheFinalLogHasToHoldTheAcknowledgedCommit) {
  run.history.commit_acknowledged(run.attempt_commit(first, 5));
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: bug"));
  EXPECT_THAT(run.first().message, HasSubstr("the final log has no offset"));
}

TEST_F(ConsumerGroups, NobodyIsGivenAnOffsetThatWasNeverCommitted) {
  run.position(run.join("billing-2.1", 2), 3, PositionSource::committed);
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: bug"));
  EXPECT_THAT(run.first().message, HasSubstr("never committed"));
}

TEST_F(ConsumerGroups, ATimedOutCommitGoesEitherWay) {
  run.commit(first, 2);
  run.attempt_commit(first, 5);
  run.position(run.join("billing-2.1", 2), 2, PositionSource::committed);
  run.store_commit(5);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST_F(ConsumerGroups, ATimedOutCommitMayLandOverItsMembersNewerOne) {
  run.attempt_commit(first, 2);
  run.commit(first, 5);
  run.store_commit(2);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST_F(ConsumerGroups, ACommitFromAPastGenerationMayNotLandOverANewerOne) {
  run.attempt_commit(first, 2);
  run.commit(run.join("billing-2.1", 2), 5);
  run.store_commit(2);
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: bug"));
}

TEST_F(ConsumerGroups, ACommitFromAPastGenerationMayNotSucceedEvenIfNobodyReadsIt) {
  const ConsumerLife second = run.join("billing-2.1", 2);
  run.commit(second, 5);
  run.commit(first, 2);
  run.commit(second, 5);
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: bug"));
  EXPECT_EQ(
      run.first().message,
      "billing-1.1 committed offset 2 in orders-0 for generation 1, over offset 5 of generation 2");
}

TEST_F(ConsumerGroups, ACommitFromAPastGenerationMayBeAcknowledgedLate) {
  const CommitId slow = run.attempt_commit(first, 2);
  run.store_commit(2);
  run.commit(run.join("billing-2.1", 2), 5);
  run.history.commit_acknowledged(slow);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST_F(ConsumerGroups, ACommitThatIsAcknowledgedDuringAReadNeedNotShowInIt) {
  const CommitId slow = run.attempt_commit(first, 5);
  const ConsumerLife second = run.join("billing-2.1", 2);
  run.store_commit(5);
  run.history.commit_acknowledged(slow);
  run.position(second, 0, PositionSource::no_commit);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST_F(ConsumerGroups, OffsetsMayExpire) {
  run.commit(first, 5);
  run.judge.observe(event::OffsetExpired{"billing", run.orders.name});
  run.store_commit(std::nullopt);
  run.position(run.join("billing-2.1", 2), 0, PositionSource::no_commit);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST_F(ConsumerGroups, ACommitPastUnreadRecordsMakesTheGroupMissThem) {
  run.produce(3);
  run.commit(first, 7);
  const ConsumerLife second = run.join("billing-2.1", 2);
  run.position(second, 7, PositionSource::committed);
  run.read(second, 7, 8);
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: bug"));
  EXPECT_EQ(run.first().message,
            "2 records never reached group \"billing\", from orders-0 (offsets 5..6)");
}

TEST(ConsumerGroupsFromLatest, RecordsBeforeTheFirstPositionAreNotOwedButLaterOnesAre) {
  ScriptedRun run({with_group, "auto.offset.reset=latest"});
  run.produce(2);
  const ConsumerLife first = run.join("billing-1.1", 1);
  run.position(first, 2, PositionSource::no_commit);
  run.produce(3);
  run.read(first, 2, 3);
  run.position(run.join("billing-2.1", 2), 5, PositionSource::no_commit);
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: settings"));
  EXPECT_THAT(run.first().message, HasSubstr("(offsets 3..4)"));
  EXPECT_THAT(run.first().advice, HasSubstr("--set auto.offset.reset=earliest"));
}

TEST(ConsumerGroupsUnderRetention, RecordsThatExpiredUnreadAreNotOwed) {
  ScriptedRun run({with_group, "log.retention.bytes=1"});
  const ConsumerLife member = run.start_reading();
  run.produce(4);
  run.orders.move_start(3);
  run.position(member, 3, PositionSource::out_of_range);
  run.read(member, 3, 4);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(ConsumerGroupsUnderRetention, NorAreTheyOwedIfALaterLeaderStillHoldsThem) {
  ScriptedRun run({with_group, "log.retention.bytes=1"});
  const ConsumerLife member = run.start_reading();
  run.produce(4);
  run.orders.move_start(3);
  run.position(member, 3, PositionSource::out_of_range);
  run.read(member, 3, 4);
  run.orders.start = Offset(0);
  EXPECT_THAT(run.violations(), IsEmpty());
}

}  // namespace
}  // namespace faultline::scenario
