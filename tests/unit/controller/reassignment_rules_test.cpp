#include "core/controller/reassignment_rules.hpp"

#include <gtest/gtest.h>

namespace faultline::controller {
namespace {

BrokerIds ids(std::initializer_list<int> numbers) {
  BrokerIds brokers;
  for (const int number : numbers) brokers.emplace_back(number);
  return brokers;
}

/// Led by the first member of `isr`.
PartitionState moving(const BrokerIds& origin, const BrokerIds& target, const BrokerIds& isr) {
  PartitionState state = retarget(initial_state(0, origin), target);
  state.isr = isr;
  state.leader = isr.empty() ? BrokerId() : isr.front();
  return state;
}

PartitionState advanced(const PartitionState& state, std::size_t min_isr = 2) {
  return advance_reassignment(state, min_isr).value_or(state);
}

TEST(ReassignmentRules, TheTargetComesFirstAndTheOriginStillSetsTheReplicationFactor) {
  const auto state = moving(ids({1}), ids({2, 3}), ids({1}));
  EXPECT_EQ(state.replicas, ids({2, 3, 1}));
  EXPECT_EQ(state.reassignment, wire::Reassignment({ids({2, 3}), ids({1})}));
  EXPECT_EQ(state.replication_factor(), 1U);
}

TEST(ReassignmentRules, AReorderIsCompleteAtOnceAndMovesNoLeader) {
  const auto state = moving(ids({1, 2, 3}), ids({3, 2, 1}), ids({1}));
  EXPECT_FALSE(state.reassignment);
  EXPECT_EQ(state.leader, BrokerId(1));
}

TEST(ReassignmentRules, ALeaderThatGoesHandsOverOnceEveryNewReplicaIsInSync) {
  EXPECT_TRUE(advanced(moving(ids({1, 2}), ids({4, 3, 2}), ids({1, 2, 3}))).reassignment);
  const auto done = advanced(moving(ids({1, 2}), ids({4, 3, 2}), ids({1, 2, 3, 4})));
  EXPECT_FALSE(done.reassignment);
  EXPECT_EQ(done.leader, BrokerId(4));
  EXPECT_EQ(done.isr, ids({2, 3, 4}));
  EXPECT_EQ(done.leader_epoch, LeaderEpoch(1));
}

TEST(ReassignmentRules, OnlyDroppingAReplicaEndsTheEpochOfALeaderThatStays) {
  EXPECT_EQ(advanced(moving(ids({1}), ids({1, 2}), ids({1, 2}))).leader_epoch, LeaderEpoch(0));
  EXPECT_EQ(advanced(moving(ids({1, 2}), ids({1}), ids({1, 2}))).leader_epoch, LeaderEpoch(1));
}

TEST(ReassignmentRules, AnInSyncReplicaIsNotGivenUpForOneThatLags) {
  EXPECT_TRUE(advanced(moving(ids({1, 2, 3}), ids({1, 3}), ids({1, 2})), 1).reassignment);
  EXPECT_FALSE(advanced(moving(ids({1, 2, 3}), ids({1, 3, 4}), ids({1, 2, 4}))).reassignment);
}

TEST(ReassignmentRules, AnEligibleReplicaIsKeptUntilTheTargetHasItsMinimum) {
  auto state = moving(ids({1, 2, 3}), ids({1, 3}), ids({1}));
  state.eligible = ids({2});
  EXPECT_EQ(advanced(state), state);
  const auto alone = advanced(retarget(state, ids({1})));
  EXPECT_EQ(alone.replicas, ids({1}));
  EXPECT_TRUE(alone.eligible.empty());
}

TEST(ReassignmentRules, ACancellationDropsAReplicaThatNothingDependsOnEvenOffline) {
  auto state = moving(ids({1, 2}), ids({1, 4}), {});
  state.eligible = ids({1, 2});
  const auto back = advanced(retarget(state, origin_of(state)));
  EXPECT_EQ(back.replicas, ids({1, 2}));
  EXPECT_FALSE(back.reassignment);
}

TEST(ReassignmentRules, ACancellationKeepsANewReplicaThatTheMinimumDependsOn) {
  auto state = advanced(retarget(moving(ids({1, 2}), ids({4, 5}), ids({4, 1})), ids({1, 2})));
  EXPECT_EQ(state.reassignment, wire::Reassignment({ids({4}), ids({4})}));
  state.isr = ids({4, 1, 2});
  EXPECT_EQ(advanced(state).replicas, ids({1, 2}));
  EXPECT_EQ(advanced(state).leader, BrokerId(1));
}

TEST(ReassignmentRules, AReplacementDropsWhatOnlyTheEarlierTargetHad) {
  const auto first = moving(ids({1, 2}), ids({3, 4}), ids({1, 2, 3}));
  const auto second = advanced(retarget(first, ids({4, 5})));
  EXPECT_EQ(second.replicas, ids({4, 5, 1, 2}));
  EXPECT_EQ(origin_of(second), ids({1, 2}));
}

}  // namespace
}  // namespace faultline::controller
