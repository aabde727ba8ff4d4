#include <gmock/gmock.h>

#include "tests/support/test_consumer.hpp"

namespace faultline::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;
using wire::ErrorCode;

struct GroupMember : TestConsumer {
  explicit GroupMember(ConsumerCluster& cluster,
                       const std::function<void(ConsumerSettings&)>& adjust = {})
      : TestConsumer(cluster, adjust) {
    (*this)->subscribe({"orders"});
  }
};

void cooperative(ConsumerSettings& settings) {
  settings.partition_assignment_strategy = {AssignmentStrategy::cooperative_sticky};
}
void as_instance_a(ConsumerSettings& settings) { settings.group_instance_id = "a"; }
void manual_commits(ConsumerSettings& settings) { settings.enable_auto_commit = false; }

TEST(Rebalancing, AnEagerMemberCommitsAndGivesUpEverythingForANewcomer) {
  ConsumerCluster cluster(2);
  cluster.write(0, 2);
  cluster.write(1, 2);
  GroupMember first(cluster, [](auto& settings) { settings.auto_commit_interval = 1h; });
  cluster.run_for(5s);
  GroupMember second(cluster);
  cluster.run_for(5s);
  EXPECT_THAT(first.rebalances, ElementsAre("assigned 2", "revoked 2", "assigned 1"));
  EXPECT_THAT(second.positions, ElementsAre(Pair(PositionCause::committed, 2)));
  EXPECT_NE(first->assignment(), second->assignment());
}

TEST(Rebalancing, ACooperativeMemberGivesUpOnlyWhatMoves) {
  ConsumerCluster cluster(4);
  GroupMember first(cluster, cooperative);
  cluster.run_for(5s);
  GroupMember second(cluster, cooperative);
  cluster.run_for(10s);
  EXPECT_THAT(first.rebalances, ElementsAre("assigned 4", "revoked 2", "assigned 0", "assigned 0"));
  EXPECT_THAT(second.rebalances, ElementsAre("assigned 0", "assigned 2"));
  EXPECT_THAT(first.positions, SizeIs(4));
}

TEST(Rebalancing, AClosedMemberIsReplacedSoonerThanACrashedOne) {
  ConsumerCluster cluster(3);
  GroupMember survivor(cluster), closing(cluster), crashing(cluster);
  cluster.run_for(8s);
  ASSERT_TRUE(closing.close());
  cluster.run_for(4s);
  EXPECT_EQ(survivor->generation(), Generation(2));
  crashing.crash();
  cluster.run_for(6s);
  EXPECT_EQ(survivor->generation(), Generation(2));
  cluster.run_for(8s);
  EXPECT_THAT(survivor->assignment(), SizeIs(3));
}

TEST(Rebalancing, ABusyMemberStaysUntilMaxPollIntervalAndCommitsNothingMeanwhile) {
  ConsumerCluster cluster;
  cluster.write(0, 2);
  GroupMember slow(cluster, [](auto& settings) { settings.max_poll_interval = 30s; });
  slow.busy_after_records = true;
  cluster.run_for(30s);
  EXPECT_EQ(slow->generation(), Generation(1));
  cluster.run_for(10s);
  EXPECT_EQ(slow.commit(), ErrorCode::unknown_member_id);
  EXPECT_THAT(slow.committed, IsEmpty());
  slow.resume();
  cluster.run_for(5s);
  EXPECT_THAT(slow.rebalances, ElementsAre("assigned 1", "lost 1", "assigned 1"));
  EXPECT_THAT(slow.read[0], ElementsAre(0, 1, 0, 1));
}

TEST(Rebalancing, AMemberCutOffPastItsSessionLosesItsPartitionsAndReturns) {
  ConsumerCluster cluster;
  GroupMember member(cluster);
  cluster.run_for(5s);
  {
    const auto cut = cluster.simulation.partition({&cluster.client.machine()},
                                                  {&cluster.coordinator_node.machine()});
    cluster.run_for(15s);
  }
  cluster.run_for(30s);
  EXPECT_THAT(member.rebalances, ElementsAre("assigned 1", "lost 1", "assigned 1"));
}

TEST(Rebalancing, ANewCoordinatorNeedsNoneAndTakesTheRetriedCommit) {
  ConsumerCluster cluster;
  cluster.write(0, 2);
  GroupMember member(cluster, manual_commits);
  cluster.run_for(5s);
  cluster.move_coordinator();
  EXPECT_EQ(member.commit(), ErrorCode::none);
  cluster.run_for(20s);
  EXPECT_THAT(member.rebalances, ElementsAre("assigned 1"));
  EXPECT_THAT(member.committed, ElementsAre(Pair(0, 2)));
}

TEST(Rebalancing, CommitAndCloseGiveUpOnACoordinatorThatStaysSilent) {
  ConsumerCluster cluster;
  GroupMember member(cluster);
  cluster.run_for(5s);
  const auto cut = cluster.simulation.partition({&cluster.client.machine()},
                                                {&cluster.coordinator_node.machine()});
  EXPECT_EQ(member.commit(), ErrorCode::request_timed_out);
  EXPECT_TRUE(member.close(5s));
}

TEST(Rebalancing, AMemberThatClosesWhileItsJoinWaitsStillLeaves) {
  ConsumerCluster cluster(2);
  GroupMember staying(cluster), closing(cluster);
  cluster.run_for(2s);
  ASSERT_TRUE(closing.close(1s));
  cluster.run_for(6s);
  EXPECT_THAT(staying.rebalances, ElementsAre("assigned 2"));
}

TEST(Rebalancing, AStaticMemberRestartsUnnoticedAndFencesItsDouble) {
  ConsumerCluster cluster(2);
  GroupMember other(cluster), past(cluster, as_instance_a);
  cluster.run_for(8s);
  ASSERT_TRUE(past.close());
  GroupMember present(cluster, as_instance_a);
  cluster.run_for(4s);
  GroupMember usurper(cluster, as_instance_a);
  cluster.run_for(15s);
  EXPECT_THAT(other.rebalances, ElementsAre("assigned 1"));
  EXPECT_THAT(present.rebalances, ElementsAre("assigned 1", "lost 1"));
  EXPECT_THAT(present.errors, ElementsAre(ConsumerError::Kind::group_refused));
  EXPECT_THAT(usurper.rebalances, ElementsAre("assigned 1"));
}

TEST(Rebalancing, NewPartitionsAreAssignedOnceTheMetadataShowsThem) {
  ConsumerCluster cluster;
  GroupMember member(cluster, [](auto& settings) { settings.metadata_max_age = 5s; });
  cluster.run_for(5s);
  cluster.partitions.resize(3);
  cluster.run_for(7s);
  EXPECT_THAT(member.rebalances, ElementsAre("assigned 1", "revoked 1", "assigned 3"));
}

TEST(Rebalancing, ATopicThatDoesNotExistHoldsNothingUp) {
  ConsumerCluster cluster;
  cluster.write(0, 2);
  GroupMember member(cluster);
  cluster.run_for(5s);
  member->subscribe({"orders", "missing"});
  cluster.run_for(10s);
  EXPECT_THAT(member.rebalances, ElementsAre("assigned 1", "revoked 1", "assigned 1"));
  EXPECT_THAT(member.read[0], ElementsAre(0, 1));
}

}  // namespace
}  // namespace faultline::client
