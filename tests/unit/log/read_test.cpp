#include <gtest/gtest.h>

#include "tests/support/log_node.hpp"

namespace faultline::log {
namespace {

TEST(Read, StopsAtTheLimitOrTheByteCountWhicheverComesFirst) {
  LogNode node;
  node.append(std::vector<std::string>(1000, "value"));
  const std::size_t one = node.batches()[0].size();
  Log& log = node.log();
  for (const Offset from : {Offset(100), Offset(990)}) {
    EXPECT_EQ(log.share({from, from + 3, 10 * one})->size(), 3 * one);
    EXPECT_EQ(log.share({from, from + 9, 2 * one + 5})->size(), 2 * one + 5);
    EXPECT_EQ(log.share({from, from + 9, 1})->size(), one);
    EXPECT_EQ(log.share({from, from + 9, 1, false})->size(), 0U);
    EXPECT_EQ(log.share({from, from - 1, one})->size(), 0U);
    EXPECT_EQ(wire::RecordBatch(*log.read({from, from + 1})).base_offset(), from);
  }
}

TEST(Read, RefusesOffsetsOutsideTheLog) {
  LogNode node;
  node.append({"a", "b"});
  node.log().raise_start(Offset(1));
  EXPECT_EQ(node.log().share({Offset(0), Offset(2)}).error(), wire::ErrorCode::offset_out_of_range);
  EXPECT_EQ(node.log().share({Offset(3), Offset(9)}).error(), wire::ErrorCode::offset_out_of_range);
  EXPECT_TRUE(node.log().share({Offset(2), Offset(9)})->empty());
}

TEST(Read, CountsTheBytesThatWaitAcrossSegments) {
  LogNode node({.segment_bytes = 200});
  node.append({"a"});
  node.flush();
  node.append({"b", "c", "d", "e", "f"});
  ASSERT_EQ(node.files(".log").size(), 3U);
  EXPECT_EQ(node.log().bytes_between(Offset(1), Offset(5)), 4 * node.batches()[0].size());
  EXPECT_EQ(node.log().bytes_between(Offset(6), Offset(9)), 0U);
}

TEST(Read, AColdRangeIsCachedAfterAPrefetch) {
  LogNode node;
  node.append(std::vector<std::string>(300, std::string(20'000, 'x')));
  node.close();
  node.lose_power_and_restart();
  node.reopen();
  const Range range{Offset(150), Offset(300), 100'000};
  EXPECT_FALSE(node.log().cached(range)) << "recovery had no need to read it";
  node.wait([&](Callback<> done) { return node.log().prefetch(range, std::move(done)); });
  EXPECT_TRUE(node.log().cached(range));
}

TEST(Read, FindsARecordByTimeInsideABatch) {
  LogNode node;
  const WallTime t = node.now();
  wire::BatchBuilder builder(CompressionType::gzip);
  for (const auto age : {30s, 10s, 20s}) builder.add({.timestamp = t - age});
  ASSERT_TRUE(node.log().append_as_leader(builder.build().bytes(), LeaderEpoch(3)));

  const TimedOffset found = *node.log().offset_for_time(t - 25s);
  EXPECT_EQ(found.offset, Offset(1));
  EXPECT_EQ(found.timestamp, t - 10s);
  EXPECT_EQ(found.epoch, LeaderEpoch(3));
  EXPECT_FALSE(node.log().offset_for_time(t)->offset.valid());
  EXPECT_EQ(node.log().offset_of_max_timestamp()->offset, Offset(1));
}

TEST(Epochs, EndWhereTheNextKnownOneStarts) {
  LogNode node;
  Log& log = node.log();
  node.append({"a", "b"}, LeaderEpoch(2));
  log.begin_epoch(LeaderEpoch(4));
  node.append({"c"}, LeaderEpoch(5));
  log.begin_epoch(LeaderEpoch(7));

  EXPECT_EQ(log.end_of_epoch(LeaderEpoch(1)), (EpochEnd{LeaderEpoch(1), Offset(0)}));
  EXPECT_EQ(log.end_of_epoch(LeaderEpoch(4)), (EpochEnd{LeaderEpoch(2), Offset(2)}));
  EXPECT_EQ(log.end_of_epoch(LeaderEpoch(5)), (EpochEnd{LeaderEpoch(5), Offset(3)}));
  EXPECT_EQ(log.end_of_epoch(LeaderEpoch(7)), (EpochEnd{LeaderEpoch(7), Offset(3)}));
  EXPECT_EQ(log.end_of_epoch(LeaderEpoch(8)), EpochEnd());

  log.truncate_to(Offset(3));
  EXPECT_EQ(log.latest_epoch(), LeaderEpoch(5));
  EXPECT_TRUE(log.writable()) << "no record went";
  log.truncate_to(Offset(2));
  EXPECT_EQ(log.latest_epoch(), LeaderEpoch(2));
}

}  // namespace
}  // namespace faultline::log
