#include <gmock/gmock.h>
#include <snappy.h>

#include "core/log/gap.hpp"
#include "core/log/key_map.hpp"
#include "tests/support/keyed_log.hpp"

namespace faultline::log {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using wire::ErrorCode;

/// All that it holds is compacted a minute after it is replicated.
class CompactedLog : public KeyedLog {
 public:
  explicit CompactedLog(std::int32_t segment_bytes = 1 << 20, std::uint64_t seed = 1)
      : KeyedLog({.segment_bytes = segment_bytes,
                  .cleanup_policy = CleanupPolicy::compact,
                  .max_compaction_lag = 1s},
                 seed) {}

  TopicSettings& topic() { return settings.topic_defaults; }
  void replicate() { log().remember_high_watermark(log().end_offset()); }
  void compact() {
    replicate();
    run_for(1min);
  }
  /// Values 0 to `count` - 1, going round five keys, each in a batch of its own.
  void churn(int count) {
    for (int i = 0; i < count; ++i) {
      write({fmt::format("{}={}", i % 5, i)});
      run_for(1ms);
    }
  }
  void run_until_a_copy_is_written() {
    replicate();
    bool written = false;
    on_event = [&](const Event& event) {
      written |= std::holds_alternative<event::Compacting>(event);
    };
    EXPECT_TRUE(run_until([&] { return written; }));
    on_event = {};
  }
  int markers() {
    return static_cast<int>(std::ranges::count_if(
        batches(), [](const auto& batch) { return wire::parse_marker(batch).has_value(); }));
  }
};

auto is_what_churn_of_100_leaves() {
  return ElementsAre("95:0=95", "96:1=96", "97:2=97", "98:3=98", "99:4=99");
}

TEST(Compaction, KeepsTheLatestRecordOfEachKeyAtItsOffset) {
  CompactedLog node;
  node.write({"a=1", "b=1", "c=1"});
  node.write({"a=2"});
  node.write({"a=3", "c=2"});
  node.compact();
  EXPECT_THAT(node.listing(), ElementsAre("1:b=1", "4:a=3", "5:c=2"));
  EXPECT_THAT(node.batches(), SizeIs(2));
  EXPECT_EQ(node.batches()[0].end_offset(), Offset(3));
  EXPECT_EQ(node.log().start_offset(), Offset(0));
}

TEST(Compaction, RewritesBatchesOfEveryCodecWithTheirHeadersAndTimes) {
  for (int codec = 0; codec <= 5; ++codec) {
    SCOPED_TRACE(codec);
    const bool raw_snappy = codec == 5;
    CompactedLog node;
    const wire::RecordHeader header{"trace", as_bytes("17")};
    const WallTime time = node.now() - 5ms;
    wire::BatchBuilder builder(static_cast<CompressionType>(codec % 5));
    builder.add({node.now(), as_bytes("a"), as_bytes("1")});
    builder.add({time, as_bytes("b"), std::nullopt, {&header, 1}});
    wire::RecordBatch sent = builder.build();
    if (raw_snappy) {
      std::string packed;
      const std::string_view plain = sent.bytes().text().substr(wire::batch_header_size);
      snappy::Compress(plain.data(), plain.size(), &packed);
      ByteWriter out;
      out.append(sent.bytes().view().first(wire::batch_header_size));
      out.append(as_bytes(packed));
      wire::batch_layout::Attributes::store(out.data(), 2);
      wire::batch_layout::Length::store(out.data(), static_cast<std::int32_t>(out.size() - 12));
      sent = wire::seal_batch(std::move(out), {});
    }
    node.write(sent);
    node.write({"a=2"});
    node.compact();

    EXPECT_THAT(node.listing(), ElementsAre("1:b=", "2:a=2"));
    EXPECT_EQ(node.batches()[0].compression(), sent.compression());
    wire::RecordReader records(node.batches()[0]);
    const auto record = records.next();
    EXPECT_EQ(record->timestamp, time);
    EXPECT_EQ(as_text(*record->headers().at(0).value), "17");
  }
}

TEST(Compaction, KeepsATombstoneForDeleteRetentionAfterItsFirstPass) {
  CompactedLog node;
  node.write({"a=1", "b=1"});
  node.write({"a="});
  node.compact();
  node.run_for(23h);
  node.write({"c=1"});
  node.compact();
  EXPECT_THAT(node.listing(), ElementsAre("1:b=1", "2:a=", "3:c=1"));
  node.run_for(1h);
  EXPECT_THAT(node.listing(), ElementsAre("1:b=1", "3:c=1"));
}

TEST(Compaction, WaitsForTheDirtyRatioAndLeavesTheActiveSegment) {
  CompactedLog node(100);
  node.topic().max_compaction_lag = forever;
  node.configure();
  node.churn(8);
  node.compact();
  EXPECT_THAT(node.records(), SizeIs(6));

  node.churn(2);
  node.compact();
  EXPECT_THAT(node.records(), SizeIs(8));
  node.churn(6);
  node.compact();
  EXPECT_THAT(node.records(), SizeIs(6));
}

TEST(Compaction, WaitsForTheMinimumLagAndTheHighWatermark) {
  CompactedLog node;
  node.topic().min_compaction_lag = node.topic().max_compaction_lag = 1h;
  node.configure();
  node.write({"a=1", "a=2"});
  node.compact();
  node.run_for(58min);
  EXPECT_THAT(node.records(), SizeIs(2));
  node.run_for(2min);
  EXPECT_THAT(node.listing(), ElementsAre("1:a=2"));

  node.write({"a=3"});
  node.run_for(2h);
  EXPECT_THAT(node.records(), SizeIs(2));
  node.compact();
  EXPECT_THAT(node.listing(), ElementsAre("2:a=3"));
}

TEST(Compaction, DropsAbortedRecordsAndStopsAtAnOpenTransaction) {
  CompactedLog node(100);
  node.write({"a=1"});
  node.write({"a=aborted"}, node.stamp(1));
  node.abort(1);
  node.run_for(1s);
  node.write({"b=open"}, node.stamp(2));
  node.write({"a=2"});
  node.compact();
  EXPECT_THAT(node.listing(), ElementsAre("0:a=1", "3:b=open", "4:a=2"));
}

TEST(Compaction, KeepsAMarkerWhileItsTransactionHasRecordsAndThenForDeleteRetention) {
  CompactedLog node;
  node.write({"a=1"}, node.stamp(1));
  node.commit(1);
  node.compact();
  node.run_for(48h);
  node.log().enforce_retention(node.log().end_offset());
  node.write({"a=2"});
  node.compact();
  EXPECT_THAT(node.listing(), ElementsAre("2:a=2"));
  EXPECT_EQ(node.markers(), 1);
  node.run_for(24h);
  EXPECT_EQ(node.markers(), 0);
}

TEST(Compaction, LeavesACopyWhatItNeedsOfProducersAndEpochs) {
  CompactedLog leader;
  const wire::RecordBatch sent = leader.keyed_batch({"a=1", "b=1"}, leader.stamp(1, false));
  leader.write({"a=0"});
  leader.write(sent);
  leader.write({"a=2"});
  leader.epoch = LeaderEpoch(3);
  for (const char* record : {"a=3", "a=4", "a=5", "b=2"}) leader.write({record});
  leader.compact();

  KeyedLog follower;
  follower.copy(leader);
  follower.kill_and_restart();
  follower.restart();
  EXPECT_THAT(follower.listing(), ElementsAre("6:a=5", "7:b=2"));
  EXPECT_EQ(follower.log().end_of_epoch(LeaderEpoch(0)).end, Offset(4));
  const auto retry = follower.log().append_as_leader(sent.bytes(), LeaderEpoch(4));
  EXPECT_TRUE(retry->duplicate);
  EXPECT_EQ(retry->first, Offset(1));
}

TEST(Compaction, LeavesNoTransactionOpenOnAFollowerThatMissedItsMarker) {
  CompactedLog leader;
  KeyedLog follower;
  leader.write({"a=aborted"}, leader.stamp(1));
  follower.copy(leader);
  leader.abort(1);
  for (int i = 0; i < 10; ++i) {
    leader.write({fmt::format("b={}", i)}, leader.stamp(1));
    leader.commit(1);
  }
  leader.compact();
  leader.run_for(25h);
  EXPECT_EQ(leader.markers(), 5) << "of the batches that the producer may retry";

  follower.copy(leader);
  EXPECT_THAT(follower.committed(), ElementsAre("20:b=9"));
  EXPECT_EQ(follower.stable(), follower.log().end_offset());
}

TEST(Compaction, TakesSeveralPassesWithASmallKeyMap) {
  CompactedLog node(1'000);
  node.settings.log_cleaner_dedupe_buffer_size = 100;
  node.restart();
  node.churn(100);
  node.compact();
  EXPECT_GT(node.records().size(), 50U);
  node.run_for(20min);
  EXPECT_THAT(node.listing(), is_what_churn_of_100_leaves());
}

TEST(Compaction, KeepsBytesAndFilesBoundedAndThenCostsNothing) {
  CompactedLog node(2'000);
  node.topic().delete_retention = 2min;
  node.topic().max_compaction_lag = forever;
  node.configure();
  for (int minute = 0; minute < 200; ++minute) {
    for (int i = 0; i < 5; ++i) {
      node.write({fmt::format("{}={}", i, minute)}, node.stamp(1));
      i == 0 ? node.abort(1) : node.commit(1);
    }
    node.compact();
    ASSERT_LT(node.log().size_in_bytes(), 10'000U);
    ASSERT_LT(node.files("").size(), 25U);
    ASSERT_LT(node.log().aborted_between(Offset(0), node.log().end_offset()).size(), 20U);
  }
  node.run_for(1h);
  const auto events = node.simulation().events();
  node.run_for(100h);
  EXPECT_EQ(node.simulation().events(), events);
}

TEST(Compaction, LosesNothingToAKillOrAPowerLossAtAnyDiskCall) {
  for (int call = 1, crashes = 0; crashes == call - 1; ++call) {
    for (const std::uint64_t seed : {1, 2, 3}) {
      SCOPED_TRACE(fmt::format("call {}, seed {}", call, seed));
      CompactedLog node(2'000, seed);
      node.churn(100);
      node.flush();
      node.process().kill_at_disk_call(call);
      node.compact();
      if (!node.process().running()) crashes = call;
      seed == 1 ? node.kill_and_restart() : node.lose_power_and_restart();
      node.restart();
      node.compact();
      ASSERT_THAT(node.listing(), is_what_churn_of_100_leaves());
      ASSERT_THAT(node.files(".cleaned"), IsEmpty());
    }
  }
}

TEST(Compaction, DropsNothingForTheSakeOfARecordThatIsNotDurable) {
  CompactedLog node(100);
  node.write({"a=1"});
  node.flush();
  node.write({"a=2"}, node.stamp(1));
  node.flush();
  node.commit(1);
  node.run_until_a_copy_is_written();
  EXPECT_EQ(node.log().flushed_offset(), Offset(3));
}

TEST(Compaction, LeavesAReaderTheBytesThatItWasGiven) {
  CompactedLog node;
  node.churn(100);
  const Range all{Offset(0), Offset(100), 1 << 20};
  const Payload shared = *node.log().share(all);
  const Bytes before = Bytes::copy_of(node.log().read(all)->view());
  node.compact();
  EXPECT_THAT(node.records(), SizeIs(5));
  EXPECT_EQ(shared.flatten(), before);
}

TEST(Compaction, GivesWayToATruncation) {
  CompactedLog node;
  node.churn(110);
  node.run_until_a_copy_is_written();
  node.log().truncate_to(Offset(100));
  node.compact();
  EXPECT_THAT(node.listing(), is_what_churn_of_100_leaves());
}

TEST(Compaction, GivesWayToACleanStop) {
  CompactedLog node;
  node.churn(100);
  node.run_until_a_copy_is_written();
  node.close();
  EXPECT_THAT(node.files(".cleaned"), IsEmpty());
  EXPECT_THAT(node.files(".index"), SizeIs(2));
  node.restart();
  EXPECT_EQ(node.store->clean_shutdown_epoch(), BrokerEpoch(7));
  EXPECT_THAT(node.records(), SizeIs(100));
}

TEST(Compaction, GivesWayToTheRemovalOfItsLog) {
  CompactedLog node;
  node.churn(110);
  node.run_until_a_copy_is_written();
  int removals = 0;
  node.on_event = [&](const Event& event) {
    removals += std::holds_alternative<event::LogRemoved>(event);
  };
  node.wait([&](Callback<> done) { return node.store->remove({"orders", 0}, std::move(done)); });
  EXPECT_EQ(removals, 1);
  node.configure();
  node.churn(100);
  node.compact();
  EXPECT_THAT(node.listing(), is_what_churn_of_100_leaves());
  EXPECT_THAT(node.errors, IsEmpty());
}

TEST(Compaction, MakesRetentionWaitForTheEndOfItsPass) {
  CompactedLog node;
  node.churn(100);
  node.run_until_a_copy_is_written();
  node.log().raise_start(Offset(100));
  node.log().enforce_retention(Offset(100));
  EXPECT_THAT(node.files(".log"), SizeIs(2));
  node.run_for(1s);
  EXPECT_THAT(node.files(".log"), SizeIs(1));
}

TEST(Compaction, ReportsDamageAndDoesNotCopyIt) {
  CompactedLog node;
  node.churn(100);
  node.run_for(1min);
  node.machine().corrupt(node.files(".log")[0], node.batches()[0].size() * 3 + 30, 1);
  node.compact();
  EXPECT_THAT(node.errors, ElementsAre(damaged_data()));
  node.restart();
  EXPECT_THAT(node.listing(), ElementsAre("0:0=0", "1:1=1", "2:2=2"));
}

TEST(CompactedLogs, NoticeADamagedOffsetEvenIfItPointsIntoAGap) {
  CompactedLog node;
  node.churn(100);
  node.compact();
  node.machine().corrupt(node.files(".log")[0], wire::batch_header_size + 7, 1);
  EXPECT_EQ(node.log().read({Offset(50), Offset(100), 1 << 20}).error(),
            ErrorCode::kafka_storage_error);
}

TEST(CompactedLogs, ServeTheNextBatchFromInsideAGapAndFindRecordsByTime) {
  CompactedLog node(300);
  const WallTime began = node.now();
  node.churn(100);
  node.compact();
  const wire::RecordBatch next(*node.log().read({Offset(7), Offset(100), 1}));
  EXPECT_EQ(next.base_offset(), Offset(95));
  EXPECT_EQ(node.log().offset_for_time(began)->offset, Offset(95));
  EXPECT_TRUE(is_gap(wire::RecordBatch(*node.log().read({Offset(7), Offset(95), 1}))));
}

TEST(CompactedLogs, AreCopiedAcrossMoreOffsetsThanASegmentSpans) {
  CompactedLog follower;
  const auto copy_at = [&](std::int64_t offset) {
    const wire::RecordBatch batch = follower.keyed_batch({"a=1"});
    return follower.log().append_as_follower(
        batch.placed(Offset(offset), follower.epoch, {}, batch.max_timestamp()).bytes());
  };
  EXPECT_EQ(copy_at(0), ErrorCode::none);
  EXPECT_EQ(copy_at(10'000'000'000), ErrorCode::not_leader_or_follower);
  follower.flush();
  EXPECT_EQ(copy_at(10'000'000'000), ErrorCode::none);
  EXPECT_EQ(copy_at(1'000'000'000'000'000), ErrorCode::offset_out_of_range);
  follower.compact();
  follower.lose_power_and_restart();
  follower.restart();
  EXPECT_THAT(follower.listing(), ElementsAre("10000000000:a=1"));
}

TEST(Compaction, LeavesAloneAnOpenTransactionBelowTheStart) {
  CompactedLog node(100);
  node.write({"a=1"});
  node.flush();
  node.write({"a=open"}, node.stamp(1));
  node.write({"b=1"});
  node.log().raise_start(Offset(2));
  node.replicate();
  node.run_for(30s);
  node.kill_and_restart();
  node.restart();
  EXPECT_THAT(node.committed(), ElementsAre("0:a=1"));
}

TEST(CompactedLogs, RefuseRecordsWithoutAKey) {
  CompactedLog node;
  EXPECT_EQ(node.write(node.batch_of({"no key"})), ErrorCode::invalid_record);
  EXPECT_EQ(node.write({"=an empty key"}), ErrorCode::none);
}

TEST(KeyMap, TellsEveryKeyApartAndTakesMoreThanItsBudgetOnlyWhenMadeTo) {
  KeyMap keys(1'000, 1'000'000);
  int fitted = 0;
  for (int i = 0; i < 5'000; ++i) {
    if (!keys.full()) ++fitted;
    keys.put(as_bytes(std::to_string(i)), Offset(i));
  }
  EXPECT_EQ(fitted, 31);
  for (int i = 0; i < 5'000; ++i) ASSERT_EQ(keys.find(as_bytes(std::to_string(i))), Offset(i));
  EXPECT_FALSE(keys.find(as_bytes("")).valid());
}

}  // namespace
}  // namespace faultline::log
