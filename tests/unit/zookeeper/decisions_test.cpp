#include <gtest/gtest.h>

#include "core/zookeeper/server/election.hpp"
#include "core/zookeeper/server/history.hpp"

namespace faultline::zookeeper {
namespace {

PeerStatus candidate(int server, Standing standing, int vote = -1) {
  return {ServerId(server), PeerStatus::State::looking, standing, true, ServerId(vote)};
}

TEST(Election, RanksByCurrentEpochThenZxidThenId) {
  Election election(ServerId(1), {}, 5);
  election.hear(candidate(5, {1, Zxid::of(1, 9)}));
  election.hear(candidate(4, {2, Zxid::of(1, 3)}));
  EXPECT_EQ(election.status().vote, ServerId(4));
  election.hear(candidate(2, {2, Zxid::of(2, 1)}));
  EXPECT_EQ(election.status().vote, ServerId(2));
  election.hear(candidate(3, {2, Zxid::of(2, 1)}));
  EXPECT_EQ(election.status().vote, ServerId(3));
}

TEST(Election, NobodyVotesForAServerThatIsBehindThem) {
  Election election(ServerId(1), {2, Zxid::of(2, 5)}, 5);
  election.hear(candidate(5, {2, Zxid::of(2, 4)}));
  EXPECT_FALSE(election.status().vote.valid());
}

TEST(Election, TakesAQuorumOfVotesOrASittingLeader) {
  Election election(ServerId(5), {}, 5);
  election.hear(candidate(1, {}, 5));
  election.hear(candidate(2, {}, 4));
  EXPECT_EQ(election.winner(), std::nullopt);
  election.hear(candidate(2, {}, 5));
  EXPECT_EQ(election.winner(), ServerId(5));
  election.hear({ServerId(3), PeerStatus::State::leading});
  EXPECT_EQ(election.winner(), ServerId(3));
}

Position at(std::uint32_t epoch, std::uint32_t counter) { return {Zxid::of(epoch, counter), 7}; }

/// A snapshot at 1:2, then 1:3 and 3:1.
History short_history() {
  History history(at(1, 2), 10);
  EXPECT_TRUE(history.append({at(1, 3)}) && history.append({at(3, 1)}));
  return history;
}

TEST(History, PlansADiffATruncOrASnap) {
  const History leader = short_history();
  EXPECT_EQ(leader.shared_with(Zxid::of(1, 3)), at(1, 3));
  EXPECT_EQ(leader.shared_with(Zxid::of(1, 8)), at(1, 3));
  EXPECT_EQ(leader.shared_with(Zxid::of(3, 2)), at(3, 1));
  EXPECT_EQ(leader.shared_with(Zxid::of(1, 1)), std::nullopt);
}

TEST(History, TruncatesOnlyToAPositionThatItHoldsAndNeverBelowACommit) {
  History follower = short_history();
  ASSERT_NE(follower.commit_next(Zxid::of(1, 3)), nullptr);
  EXPECT_FALSE(follower.truncate(at(1, 2)));
  EXPECT_FALSE(follower.truncate(at(2, 1)));
  EXPECT_FALSE(follower.truncate({Zxid::of(1, 3), 8}));
  EXPECT_TRUE(follower.truncate(at(1, 3)));
  EXPECT_EQ(follower.last(), at(1, 3));
}

}  // namespace
}  // namespace faultline::zookeeper
