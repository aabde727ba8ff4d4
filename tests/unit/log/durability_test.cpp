#include <gmock/gmock.h>

#include "tests/support/log_node.hpp"

namespace faultline::log {
namespace {

TEST(Flush, AppendsDuringOneSyncShareTheNext) {
  LogNode node({.flush_messages = 1});
  std::vector<Offset> flushes;
  node.log().on_flushed([&] { flushes.push_back(node.log().durable_end()); });
  node.append({"a", "b", "c", "d"});
  EXPECT_TRUE(node.log().awaits_flush());
  node.run_for(1s);
  EXPECT_THAT(flushes, testing::ElementsAre(Offset(1), Offset(4)));
}

TEST(Flush, FollowsFlushMessagesAndFlushMs) {
  LogNode node({.flush_messages = 3, .flush_interval = 10s});
  node.append({"a", "b", "c", "d"});
  EXPECT_FALSE(node.log().awaits_flush());
  node.run_for(9s);
  EXPECT_EQ(node.log().flushed_offset(), Offset(3));
  node.run_for(2s);
  EXPECT_EQ(node.log().flushed_offset(), Offset(4));
}

TEST(Flush, ASyncInFlightDoesNotVouchForWhatReplacesATruncatedTail) {
  LogNode node;
  node.append({"a", "b", "c"});
  const Handle in_flight = node.log().flush([] {});
  node.log().truncate_to(Offset(1));
  EXPECT_EQ(node.log().append_as_leader(node.batch_of({"x"}).bytes(), LeaderEpoch(1)).error(),
            wire::ErrorCode::not_leader_or_follower);
  ASSERT_TRUE(node.run_until([&] { return node.log().writable(); }));
  node.append({"x", "y"}, LeaderEpoch(1));
  node.run_for(1s);
  EXPECT_EQ(node.log().flushed_offset(), Offset(1));
}

TEST(Flush, WhatAKilledProcessLeftInTheCacheIsFlushedOnlyByTheStart) {
  LogNode node;
  node.append({"a", "b"});
  node.kill_and_restart();
  node.open();
  EXPECT_EQ(node.log().end_offset(), Offset(2));
  EXPECT_EQ(node.log().flushed_offset(), Offset(0));
  node.wait([&](Callback<> done) { return node.store->start(std::move(done)); });
  EXPECT_EQ(node.log().flushed_offset(), Offset(2));
}

TEST(DiskError, IsReportedOnceAndNoFlushCompletesAfterIt) {
  LogNode node;
  node.append({"a"});
  node.run_for(1s);
  const Handle flush = node.log().flush([] { FAIL() << "nothing is durable"; });
  {
    const sim::Fault broken = node.machine().break_disk();
    node.run_for(1s);
  }
  EXPECT_EQ(node.log().append_as_leader(node.batch_of({"b"}).bytes(), LeaderEpoch(0)).error(),
            wire::ErrorCode::kafka_storage_error);
  EXPECT_EQ(node.errors.size(), 1U);
  EXPECT_EQ(node.log().flushed_offset(), Offset(0));
}

TEST(DiskError, AFullDiskFailsTheAppend) {
  LogNode node;
  node.append({"a"});
  const sim::Fault full = node.machine().fill_disk();
  EXPECT_FALSE(node.log().append_as_leader(node.batch_of({"b"}).bytes(), LeaderEpoch(0)));
  EXPECT_THAT(node.errors, testing::ElementsAre(std::errc::no_space_on_device));
  EXPECT_EQ(node.log().end_offset(), Offset(1));
}

/// Two batches to a segment, in three segments.
void fill_three_segments(LogNode& node) {
  node.append({"a"});
  node.flush();
  node.append({"b", "c", "d", "e", "f"});
}

TEST(Retention, BySizeKeepsAtLeastThatManyBytes) {
  LogNode node({.segment_bytes = 200, .retention_bytes = 200});
  fill_three_segments(node);
  node.log().enforce_retention(Offset(6));
  node.run_for(1s);
  EXPECT_THAT(node.values(), testing::ElementsAre("c", "d", "e", "f"));
  EXPECT_EQ(node.files(".log").size(), 2U);
  EXPECT_THAT(node.files(".deleted"), testing::IsEmpty());
}

TEST(Retention, StopsAtTheHighWatermark) {
  LogNode node({.segment_bytes = 200, .retention = 1min});
  fill_three_segments(node);
  node.run_for(2min);
  node.log().enforce_retention(Offset(3));
  EXPECT_EQ(node.log().start_offset(), Offset(2));
}

TEST(Retention, SparesACompactedTopicExceptBelowItsStart) {
  LogNode node({.segment_bytes = 200});
  fill_three_segments(node);
  node.log().configure({.cleanup_policy = CleanupPolicy::compact, .retention_bytes = 0});
  node.log().raise_start(Offset(3));
  node.log().enforce_retention(Offset(6));
  node.run_for(1s);
  EXPECT_THAT(node.values(), testing::ElementsAre("d", "e", "f"));
  EXPECT_EQ(node.files(".log").size(), 2U);
}

TEST(Retention, NeverResetsOffsetsWheneverThePowerFails) {
  for (int moment = 0; moment < 60; ++moment) {
    LogNode node({.segment_bytes = 200, .retention = 1min}, moment);
    fill_three_segments(node);
    node.flush();
    node.run_for(2min);
    node.log().enforce_retention(Offset(6));
    EXPECT_EQ(node.log().start_offset(), Offset(6));
    node.run_for(moment * 400us);
    node.lose_power_and_restart();
    node.reopen();
    EXPECT_EQ(node.log().end_offset(), Offset(6)) << "at moment " << moment;
  }
}

TEST(Rolling, ByAgeFlushesTheOldSegment) {
  LogNode node({.segment_age = 10s});
  node.append({"old"});
  node.run_for(11s);
  node.append({"new"});
  node.run_for(1s);
  EXPECT_EQ(node.files(".log").back(), "data/logs/orders-0/00000000000000000001.log");
  EXPECT_EQ(node.log().flushed_offset(), Offset(1));
}

}  // namespace
}  // namespace faultline::log
