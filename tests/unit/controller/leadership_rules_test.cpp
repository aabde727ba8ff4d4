#include "core/controller/leadership_rules.hpp"

#include <gmock/gmock.h>

namespace faultline::controller {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr BrokerId one(1);
constexpr BrokerId two(2);
constexpr BrokerId three(3);

/// One partition on brokers 1, 2 and 3, led by 1, with a minimum ISR of 2.
class LeadershipRules : public testing::Test {
 public:
  LeadershipRules() {
    for (const BrokerId broker : partition.replicas) roster.add(broker, epoch, Standing::live);
  }

  void becomes(BrokerId broker, Standing standing) {
    roster.add(broker, epoch, standing);
    think();
  }
  void restarts_uncleanly(BrokerId broker) {
    becomes(broker, Standing::unclean);
    becomes(broker, Standing::live);
  }
  void think() {
    if (const auto decision = reconsider(partition, rules, roster, log_ends)) {
      partition = decision->state;
      unclean = decision->unclean;
    }
  }
  void all_die_in_turn() {
    for (const BrokerId broker : {three, two, one}) becomes(broker, Standing::away);
  }

  BrokerEpoch epoch{10};
  PartitionState partition = initial_state(0, {one, two, three});
  Rules rules{.min_isr = 2};
  Roster roster;
  LogEnds log_ends;
  bool unclean = false;
};

TEST_F(LeadershipRules, ADeadLeaderIsReplacedFromTheIsr) {
  becomes(one, Standing::away);
  EXPECT_EQ(partition.leader, two);
  EXPECT_EQ(partition.leader_epoch, LeaderEpoch(1));
  EXPECT_THAT(partition.isr, ElementsAre(two, three));
  EXPECT_THAT(partition.eligible, IsEmpty());
}

TEST_F(LeadershipRules, OnlyThoseWhoLeaveAnIsrUnderItsMinimumStayEligible) {
  all_die_in_turn();
  EXPECT_THAT(partition.isr, IsEmpty());
  EXPECT_THAT(partition.eligible, ElementsAre(one, two));
  becomes(three, Standing::live);
  EXPECT_FALSE(partition.leader.valid());
  becomes(two, Standing::live);
  EXPECT_EQ(partition.leader, two);
  EXPECT_FALSE(unclean);
}

TEST_F(LeadershipRules, AnUncleanRestartWaitsForAnEligibleReplica) {
  all_die_in_turn();
  restarts_uncleanly(one);
  EXPECT_FALSE(partition.leader.valid());
  becomes(two, Standing::live);
  EXPECT_EQ(partition.leader, two);
}

TEST_F(LeadershipRules, WithAllStruckTheLongestLogLeadsOnceAllHaveReported) {
  all_die_in_turn();
  restarts_uncleanly(one);
  restarts_uncleanly(two);
  log_ends[one] = {LeaderEpoch(3), Offset(900)};
  think();
  EXPECT_FALSE(partition.leader.valid());
  log_ends[two] = {LeaderEpoch(4), Offset(700)};
  think();
  EXPECT_EQ(partition.leader, two);
}

TEST_F(LeadershipRules, Kafka4FallsBackOnTheLastLeader) {
  rules.behaves_like = BehavesLike::kafka_4;
  all_die_in_turn();
  restarts_uncleanly(two);
  EXPECT_FALSE(partition.leader.valid());
  restarts_uncleanly(one);
  EXPECT_EQ(partition.leader, one);
}

TEST_F(LeadershipRules, Kafka3TrustsTheLastReplicaStanding) {
  rules.behaves_like = BehavesLike::kafka_3;
  all_die_in_turn();
  becomes(two, Standing::live);
  EXPECT_FALSE(partition.leader.valid());
  restarts_uncleanly(one);
  EXPECT_EQ(partition.leader, one);
}

TEST_F(LeadershipRules, AnUncleanElectionTakesAnyReplicaAndSaysSo) {
  rules.unclean_election = true;
  all_die_in_turn();
  becomes(three, Standing::live);
  EXPECT_EQ(partition.leader, three);
  EXPECT_TRUE(unclean);
  EXPECT_THAT(partition.eligible, IsEmpty());
}

TEST_F(LeadershipRules, AnUncleanElectionWaitsForReportsThatAreOnTheirWay) {
  all_die_in_turn();
  restarts_uncleanly(one);
  restarts_uncleanly(two);
  rules.unclean_election = true;
  think();
  EXPECT_FALSE(partition.leader.valid());
  becomes(two, Standing::away);
  EXPECT_EQ(partition.leader, one);
}

TEST_F(LeadershipRules, AStoppingBrokerKeepsOnlyWhatNobodyCanTake) {
  becomes(three, Standing::away);
  becomes(one, Standing::stopping);
  EXPECT_EQ(partition.leader, two);
  becomes(two, Standing::stopping);
  EXPECT_EQ(partition.leader, two);
  EXPECT_THAT(partition.isr, ElementsAre(two));
}

TEST_F(LeadershipRules, ThePreferredReplicaLeadsAgainOnlyInARebalanceAndFromTheIsr) {
  becomes(one, Standing::away);
  rules.rebalance = true;
  becomes(one, Standing::live);
  EXPECT_EQ(partition.leader, two);

  rules.rebalance = false;
  partition = consider_proposal(
      partition, {.isr = {two, three, one}, .joiner = one, .joiner_epoch = epoch}, rules, roster);
  think();
  EXPECT_EQ(partition.leader, two);
  rules.rebalance = true;
  think();
  EXPECT_EQ(partition.leader, one);
}

TEST_F(LeadershipRules, AJoinerThatHasRestartedSinceItCaughtUpIsRefused) {
  becomes(three, Standing::away);
  roster.add(three, epoch.next(), Standing::live);
  const wire::IsrProposal stale{.isr = {one, two, three}, .joiner = three, .joiner_epoch = epoch};
  EXPECT_THAT(consider_proposal(partition, stale, rules, roster).isr, ElementsAre(one, two));
}

}  // namespace
}  // namespace faultline::controller
