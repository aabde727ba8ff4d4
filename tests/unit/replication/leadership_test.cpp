#include "core/replication/leadership.hpp"

#include <gmock/gmock.h>

namespace faultline::replication {
namespace {

using testing::ElementsAre;

constexpr BrokerId one(1);
constexpr BrokerId two(2);
constexpr BrokerId three(3);
constexpr BrokerEpoch epoch(7);
constexpr Instant start;

/// Broker 1 leads from offset 100.
Leadership lead_with(wire::BrokerIds isr) {
  return {
      {.replicas = {one, two, three}, .leader = one, .isr = std::move(isr)}, Offset(100), start};
}

std::vector<wire::BrokerInfo> all_brokers() { return {{one, epoch}, {two, epoch}, {three, epoch}}; }

TEST(Leadership, TheWatermarkWaitsForEveryMemberOfTheIsr) {
  Leadership leader = lead_with({one, two, three});
  leader.on_fetch(two, epoch, Offset(120), Offset(120), start);
  EXPECT_LT(leader.commit_limit(Offset(120), 2), Offset(0));
  leader.on_fetch(three, epoch, Offset(110), Offset(120), start);
  EXPECT_EQ(leader.commit_limit(Offset(120), 2), Offset(110));
}

TEST(Leadership, NothingCommitsWhileTheIsrIsUnderItsMinimum) {
  Leadership leader = lead_with({one});
  leader.on_fetch(two, epoch, Offset(120), Offset(120), start);
  ASSERT_TRUE(leader.propose_expansion(Offset(100), all_brokers()));
  EXPECT_EQ(leader.commit_limit(Offset(120), 2), std::nullopt);
  leader.adopt({one, two});
  EXPECT_EQ(leader.commit_limit(Offset(120), 2), Offset(120));
}

TEST(Leadership, AProposedMemberHoldsTheWatermarkAlready) {
  Leadership leader = lead_with({one});
  leader.on_fetch(two, epoch, Offset(100), Offset(100), start);
  ASSERT_TRUE(leader.propose_expansion(Offset(100), all_brokers()));
  EXPECT_EQ(leader.commit_limit(Offset(150), 1), Offset(100));
}

TEST(Leadership, JoiningTakesTheEpochsStartAsWellAsTheWatermark) {
  Leadership leader = lead_with({one, two});
  leader.on_fetch(three, epoch, Offset(90), Offset(100), start);
  EXPECT_FALSE(leader.propose_expansion(Offset(80), all_brokers()));
  leader.on_fetch(three, epoch, Offset(100), Offset(100), start);
  EXPECT_TRUE(leader.propose_expansion(Offset(80), all_brokers()));
}

TEST(Leadership, ALaggardHoldsTheWatermarkUntilTheControllerAgreesToDropIt) {
  Leadership leader = lead_with({one, two, three});
  leader.on_fetch(three, epoch, Offset(100), Offset(100), start);
  leader.on_fetch(two, epoch, Offset(130), Offset(130), start + 20s);
  ASSERT_TRUE(leader.propose_shrink(Offset(130), start + 1s));
  EXPECT_THAT(leader.proposal()->isr, ElementsAre(one, two));
  EXPECT_EQ(leader.commit_limit(Offset(130), 2), Offset(100));

  leader.adopt({one, two});
  EXPECT_EQ(leader.commit_limit(Offset(130), 2), Offset(130));
  EXPECT_FALSE(leader.propose_expansion(Offset(100), all_brokers())) << "it has not fetched since";
}

TEST(Leadership, AnIdleSpellIsNotLag) {
  Leadership leader = lead_with({one, two});
  leader.on_fetch(two, epoch, Offset(100), Offset(100), start);
  leader.before_append(Offset(100), start + 1h);
  EXPECT_EQ(leader.lagging_since(Offset(101)), start + 1h);
}

TEST(Leadership, AnOvertakenFetchChangesNothing) {
  Leadership leader = lead_with({one, two});
  leader.on_fetch(two, epoch.next(), Offset(105), Offset(130), start);
  leader.on_fetch(two, epoch, Offset(130), Offset(130), start);
  EXPECT_EQ(leader.commit_limit(Offset(130), 2), Offset(105));
}

TEST(Leadership, APausedFollowerDoesNotHoldTheWatermark) {
  Leadership leader = lead_with({one});
  leader.on_fetch(two, epoch, Offset(0), Offset(100), start);
  leader.on_fetch(two, epoch, Offset(100), Offset(200), start);
  EXPECT_EQ(leader.commit_limit(Offset(200), 1), Offset(100));
  leader.on_report(two, Offset(0), true);
  EXPECT_EQ(leader.commit_limit(Offset(200), 1), Offset(200));
}

TEST(Leadership, ConsumersGoOnlyToAnInSyncFollowerThatHoldsTheOffset) {
  Leadership leader = lead_with({one, two});
  const std::vector<wire::BrokerInfo> racks{
      {one, epoch, "a"}, {two, epoch, "b"}, {three, epoch, "c"}};
  for (const BrokerId follower : {two, three}) {
    leader.on_fetch(follower, epoch, Offset(110), Offset(120), start);
    leader.on_report(follower, Offset(50), false);
  }
  EXPECT_EQ(leader.follower_in("b", Offset(110), racks), two);
  EXPECT_EQ(leader.follower_in("b", Offset(111), racks), BrokerId());
  EXPECT_EQ(leader.follower_in("b", Offset(49), racks), BrokerId());
  EXPECT_EQ(leader.follower_in("c", Offset(110), racks), BrokerId());
}

}  // namespace
}  // namespace faultline::replication
