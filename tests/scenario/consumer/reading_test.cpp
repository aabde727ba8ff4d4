#include <gmock/gmock.h>

#include "tests/support/test_consumer.hpp"

namespace faultline::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using Kind = ConsumerError::Kind;

const TopicPartition orders_0{"orders", 0};

void never_reset(ConsumerSettings& settings) { settings.auto_offset_reset = AutoOffsetReset::none; }

/// A leader that lacks the last batch, of two records, takes over and writes three of its own.
void elect_uncleanly(ConsumerCluster& cluster) {
  FakePartition& log = cluster.partitions[0];
  log.batches.pop_back();
  log.values.resize(log.values.size() - 2);
  log.move_to(BrokerId(2));
  cluster.write(0, 3);
}

TEST(Reading, PollsAreCutAtMaxPollRecordsWithinABatch) {
  ConsumerCluster cluster;
  cluster.write(0, 5);
  TestConsumer consumer(cluster, [](auto& settings) {
    settings.group_id = "";
    settings.max_poll_records = 2;
  });
  consumer->assign({orders_0});
  cluster.run_for(2s);
  EXPECT_THAT(consumer.read[0], ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(consumer.poll_sizes, ElementsAre(2, 2, 1));
  EXPECT_EQ(consumer->position(orders_0), (Position{Offset(5), LeaderEpoch(0)}));
  EXPECT_EQ(consumer.commit(), wire::ErrorCode::invalid_group_id);
}

TEST(Reading, APollWithNothingToGiveEndsAtItsTimeOut) {
  ConsumerCluster cluster;
  TestConsumer consumer(cluster);
  consumer.become_busy();
  const auto result = cluster.client.await<Consumer::PollResult>(
      [&](auto done) { return consumer->poll(2s, std::move(done)); });
  EXPECT_TRUE(result->empty());
  EXPECT_GE(cluster.simulation.now(), 2s);
}

TEST(Reading, ABusyApplicationGetsOneFetchAheadAndNoMore) {
  ConsumerCluster cluster;
  cluster.write(0, 5);
  TestConsumer consumer(cluster);
  consumer.become_busy();
  consumer->assign({orders_0});
  cluster.run_for(5s);
  EXPECT_EQ(cluster.requests(wire::ApiKey::fetch), 1);
}

TEST(Reading, ASeekDiscardsWhatWasFetchedAndSkipsIntoABatch) {
  ConsumerCluster cluster;
  cluster.write(0, 5);
  TestConsumer consumer(cluster);
  consumer.become_busy();
  consumer->assign({orders_0});
  cluster.run_for(2s);
  EXPECT_TRUE(consumer->seek(orders_0, {Offset(3)}));
  EXPECT_FALSE(consumer->seek({"orders", 1}, {Offset(3)}));
  consumer.resume();
  cluster.run_for(1s);
  consumer->seek_to_beginning(orders_0);
  cluster.run_for(1s);
  EXPECT_THAT(consumer.read[0], ElementsAre(3, 4, 0, 1, 2, 3, 4));
}

TEST(Reading, TheResetPolicyDecidesWithoutACommitAndOutOfRange) {
  ConsumerCluster cluster;
  cluster.write(0, 3);
  TestConsumer consumer(
      cluster, [](auto& settings) { settings.auto_offset_reset = AutoOffsetReset::latest; });
  consumer->assign({orders_0});
  cluster.run_for(2s);
  consumer->seek(orders_0, {Offset(99)});
  cluster.run_for(1s);
  EXPECT_THAT(consumer.positions,
              ElementsAre(Pair(PositionCause::no_commit, 3), Pair(PositionCause::out_of_range, 3)));
  EXPECT_THAT(consumer.read, IsEmpty());
}

TEST(Reading, WithoutAResetPolicyTheApplicationIsToldOnce) {
  ConsumerCluster cluster;
  TestConsumer consumer(cluster, never_reset);
  consumer->assign({orders_0});
  cluster.run_for(2s);
  consumer->seek(orders_0, {Offset(99)});
  cluster.run_for(2s);
  EXPECT_THAT(consumer.errors, ElementsAre(Kind::no_offset, Kind::offset_out_of_range));
}

TEST(Reading, FollowsANewLeaderWithoutAGapOrARepeat) {
  ConsumerCluster cluster;
  cluster.write(0, 2);
  TestConsumer consumer(cluster);
  consumer->assign({orders_0});
  cluster.run_for(2s);
  cluster.broker(1).shut_down();
  cluster.partitions[0].move_to(BrokerId(2));
  cluster.write(0, 2);
  cluster.run_for(3s);
  EXPECT_THAT(consumer.read[0], ElementsAre(0, 1, 2, 3));
}

TEST(Reading, GoesBackToWhereAnUncleanLeadersLogDiverges) {
  ConsumerCluster cluster;
  cluster.write(0, 1);
  cluster.write(0, 2);
  TestConsumer resetting(cluster);
  TestConsumer strict(cluster, never_reset);
  resetting->assign({orders_0});
  strict->assign({orders_0});
  strict->seek(orders_0, {Offset(0)});
  cluster.run_for(2s);
  elect_uncleanly(cluster);
  cluster.run_for(2s);
  EXPECT_THAT(resetting.read[0], ElementsAre(0, 1, 2, 1, 2, 3));
  EXPECT_THAT(resetting.positions.back(), Pair(PositionCause::truncation, 1));
  EXPECT_THAT(strict.errors, ElementsAre(Kind::log_truncation));
}

TEST(Reading, ACommitCarriesItsEpochSoThatASuccessorSeesTheTruncation) {
  ConsumerCluster cluster;
  cluster.write(0, 2);
  TestConsumer first(cluster);
  first->assign({orders_0});
  cluster.run_for(2s);
  ASSERT_TRUE(first.close());
  elect_uncleanly(cluster);
  TestConsumer second(cluster);
  second->assign({orders_0});
  cluster.run_for(2s);
  EXPECT_THAT(second.positions,
              ElementsAre(Pair(PositionCause::committed, 2), Pair(PositionCause::truncation, 0)));
}

TEST(Reading, StopsBeforeACorruptBatchUntilItComesWhole) {
  ConsumerCluster cluster;
  cluster.write(0, 1);
  cluster.write(0, 1);
  wire::RecordBatch& stored = cluster.partitions[0].batches.back();
  const wire::RecordBatch whole = stored;
  std::string damaged(whole.bytes().text());
  damaged[damaged.size() - 2] ^= 1;
  stored = wire::RecordBatch(Bytes::copy_of(damaged));
  TestConsumer consumer(cluster);
  consumer->assign({orders_0});
  cluster.run_for(2s);
  EXPECT_THAT(consumer.read[0], ElementsAre(0));
  EXPECT_THAT(consumer.errors, testing::Contains(Kind::corrupt_record));
  stored = whole;
  cluster.run_for(1s);
  EXPECT_THAT(consumer.read[0], ElementsAre(0, 1));
}

}  // namespace
}  // namespace faultline::client
