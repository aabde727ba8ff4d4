#include <gmock/gmock.h>

#include "core/log/scrubber.hpp"
#include "tests/support/log_node.hpp"

namespace faultline::log {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Twelve batches of three records, in epochs 1, 3 and 7, written long enough ago to rot.
class AgedLog : public LogNode {
 public:
  explicit AgedLog(const TopicSettings& topic = {}) : LogNode(topic) {
    for (int i = 0; i < 12; ++i) {
      const wire::RecordBatch batch = batch_of({std::string(900, 'a'), "b", "c"});
      EXPECT_TRUE(log().append_as_leader(batch.bytes(), LeaderEpoch((2 << (i / 4)) - 1)));
      batch_size_ = batch.size();
      run_for(10ms);
    }
    run_for(5s);
  }

  /// For a batch of the first segment.
  void rot(std::size_t batch, std::size_t byte, std::uint8_t mask = 1) {
    machine().corrupt(files(".log")[0], batch * batch_size_ + byte, mask);
  }
  Result<Payload, wire::ErrorCode> share_from(std::int64_t offset) {
    return log().share({Offset(offset), log().end_offset(), 1 << 20});
  }
  std::size_t batch_size() const { return batch_size_; }

 private:
  std::size_t batch_size_ = 0;
};

TEST(Damage, ToAnyByteOfAHeaderEndsAReadBeforeItsBatchAndThenTheLog) {
  for (std::size_t byte = 0; byte <= wire::batch_header_size; ++byte) {
    SCOPED_TRACE(byte);
    AgedLog node;
    node.rot(5, byte);
    EXPECT_EQ(node.share_from(0)->size(), 5 * node.batch_size());
    EXPECT_THAT(node.errors, IsEmpty());

    EXPECT_EQ(node.share_from(16).error(), wire::ErrorCode::kafka_storage_error);
    EXPECT_THAT(node.errors, ElementsAre(damaged_data()));
    node.reopen();
    EXPECT_EQ(node.log().end_offset(), Offset(15));
  }
}

TEST(Damage, BelowTheRecoveryPointOutlivesARestartButNotTheReadThatMeetsIt) {
  AgedLog node({.segment_bytes = 9000});
  node.close();
  node.rot(2, 100);
  node.kill_and_restart();
  node.reopen();
  EXPECT_EQ(node.log().end_offset(), Offset(36));

  EXPECT_FALSE(node.share_from(6));
  node.kill_and_restart();
  node.reopen();
  EXPECT_EQ(node.log().end_offset(), Offset(6));
  EXPECT_FALSE(node.store->clean_shutdown_epoch().valid());
}

TEST(Damage, ThatIsCutAwayIsKeptWithAllThatFollowsIt) {
  AgedLog node({.segment_bytes = 9000});
  node.rot(2, 100);
  EXPECT_FALSE(node.share_from(6));
  node.reopen();
  EXPECT_EQ(node.log().end_offset(), Offset(6));

  std::size_t kept = 0;
  for (const std::string& file : node.files(".damaged"))
    kept += node.machine().read_file(file)->size();
  EXPECT_EQ(kept, 10 * node.batch_size());
}

TEST(Damage, ToAnEpochIsCutAwayEvenWithoutAJournal) {
  AgedLog node;
  node.rot(5, wire::batch_layout::Magic::end - 2, 2);  // its epoch falls from 3 to 1
  node.kill_and_restart();
  ASSERT_TRUE(node.runtime().disk().open(node.files("journal")[0], OpenMode::replace));
  node.reopen();
  EXPECT_EQ(node.log().end_offset(), Offset(15));
}

TEST(Damage, ThatRecoveryMeetsAfterACleanStopMakesTheStopUnclean) {
  AgedLog node;
  node.close();
  node.rot(11, 100);
  node.kill_and_restart();
  node.reopen();
  EXPECT_EQ(node.log().end_offset(), Offset(33));
  EXPECT_FALSE(node.store->clean_shutdown_epoch().valid());
}

TEST(Damage, ToAnEpochInTheUnflushedTailIsNotTakenForANewEpoch) {
  constexpr std::size_t last_byte_of_epoch = wire::batch_layout::PartitionLeaderEpoch::end - 1;
  // Epoch 7 turns into 15 in the last batch, or into 3 in its first. The epochs still never fall.
  for (const auto& [batch, mask] : {std::pair(11, 8), std::pair(8, 4)}) {
    AgedLog node;
    node.rot(batch, last_byte_of_epoch, static_cast<std::uint8_t>(mask));
    node.kill_and_restart();
    node.reopen();
    EXPECT_EQ(node.log().end_offset(), Offset(3 * batch));
  }
}

TEST(Damage, ToAnIndexCostsNoRecord) {
  AgedLog node;
  for (int i = 0; i < 12; ++i) node.append({std::string(900, 'd')}, LeaderEpoch(7));
  node.close();
  node.run_for(5s);
  node.machine().corrupt(node.files(".index")[0], 7, 1);
  node.kill_and_restart();
  node.reopen();
  EXPECT_FALSE(node.share_from(18));
  node.reopen();
  EXPECT_EQ(node.batches().size(), 24U);
}

TEST(Damage, ThatATruncationMeetsIsCutAwayToo) {
  AgedLog node;
  node.rot(1, 100);
  node.log().truncate_to(Offset(30));
  EXPECT_THAT(node.errors, ElementsAre(damaged_data()));
  node.reopen();
  EXPECT_EQ(node.log().end_offset(), Offset(3));
}

TEST(Damage, ThatNobodyReadsIsFoundByTheScrubber) {
  AgedLog node({.segment_bytes = 9000});
  const Scrubber scrubber(node.runtime().clock(), *node.store, 1min);
  node.run_for(90s);
  node.machine().corrupt(node.files(".log")[1], 100, 1);
  node.run_for(20s);
  EXPECT_THAT(node.errors, IsEmpty());
  node.run_for(20s);
  EXPECT_THAT(node.errors, ElementsAre(damaged_data()));
}

TEST(Damage, IsNotLookedForInWhatWasJustAppended) {
  LogNode node;
  node.append({std::string(500'000, 'x')});
  const auto cost_of_sharing = [&] {
    const Instant before = node.runtime().clock().now();
    EXPECT_TRUE(node.log().share({Offset(0), Offset(1), 1 << 20}));
    return node.runtime().clock().now() - before;
  };
  node.run_for(500ms);
  EXPECT_LT(cost_of_sharing(), 10us);
  node.run_for(2s);
  EXPECT_GT(cost_of_sharing(), 100us);
}

TEST(EpochJournal, ALogWithoutOneKeepsItsTail) {
  AgedLog node;
  node.overwrite(node.files("journal")[0], "");
  node.kill_and_restart();
  node.reopen();
  EXPECT_EQ(node.batches().size(), 12U);
}

}  // namespace
}  // namespace faultline::log
