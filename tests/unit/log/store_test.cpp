#include <gmock/gmock.h>

#include "tests/support/log_node.hpp"

namespace faultline::log {
namespace {

/// Sixty records in two epochs and several segments, after a clean stop.
class ClosedStore : public testing::Test {
 protected:
  ClosedStore() {
    for (int i = 0; i < 60; ++i) {
      node.append({written.emplace_back(std::string(900, 'x') + std::to_string(i))},
                  LeaderEpoch(i / 25));
      node.run_for(10ms);
    }
    node.log().remember_high_watermark(Offset(55));
    node.close(BrokerEpoch(42));
    node.kill_and_restart();
  }

  void expect_everything_back() {
    node.reopen();
    EXPECT_EQ(node.values(), written);
    EXPECT_EQ(node.log().end_of_epoch(LeaderEpoch(0)).end, Offset(25));
    EXPECT_EQ(node.log().latest_epoch(), LeaderEpoch(2));
    EXPECT_EQ(node.log().offset_of_max_timestamp()->offset, Offset(59));
  }

  void flip_byte(const std::string& path, std::size_t position) {
    std::string content = node.content_of(path);
    content.at(position) ^= 0x40;
    node.overwrite(path, content);
  }

  LogNode node{{.segment_bytes = 20'000}};
  std::vector<std::string> written;
};

TEST_F(ClosedStore, HasKafkasFiles) {
  EXPECT_EQ(node.content_of("data/logs/.kafka_cleanshutdown"), R"({"version":0,"brokerEpoch":42})");
  EXPECT_EQ(node.content_of("data/logs/recovery-point-offset-checkpoint"), "0\n1\norders 0 60\n");
  EXPECT_EQ(node.content_of("data/logs/replication-offset-checkpoint"), "0\n1\norders 0 55\n");
  EXPECT_EQ(node.content_of(node.files("epoch-checkpoint")[0]), "0\n3\n0 0\n1 25\n2 50\n");
  EXPECT_EQ(node.files(".snapshot").back(), "data/logs/orders-0/00000000000000000060.snapshot");
  // The sixth batch is the first past 4,096 bytes: offset 5, at position 5 * 971.
  EXPECT_EQ(node.content_of(node.files(".index")[0]).substr(0, 8),
            std::string("\0\0\0\5\0\0\x12\xf7", 8));
}

TEST_F(ClosedStore, ReportsItsEpochOnce) {
  expect_everything_back();
  EXPECT_EQ(node.store->clean_shutdown_epoch(), BrokerEpoch(42));
  EXPECT_EQ(node.log().remembered_high_watermark(), Offset(55));
  node.lose_power_and_restart();
  node.reopen();
  EXPECT_FALSE(node.store->clean_shutdown_epoch().valid());
}

TEST_F(ClosedStore, RebuildsIndexesThatAreMissingOrWrong) {
  const auto indexes = node.files("index");
  const std::string first = node.content_of(indexes[0]);
  ASSERT_FALSE(node.disk().rename(indexes[0], indexes[0] + ".old"));
  node.overwrite(indexes[3], "");
  flip_byte(indexes[4], node.content_of(indexes[4]).size() - 1);
  expect_everything_back();
  EXPECT_EQ(node.content_of(indexes[0]), first);
}

TEST_F(ClosedStore, RebuildsAStaleEpochFile) {
  node.overwrite(node.files("epoch-checkpoint")[0], "0\n1\n0 0\n");
  expect_everything_back();
}

TEST_F(ClosedStore, DoesWithoutDamagedCheckpointsAndSnapshots) {
  flip_byte(node.files(".snapshot").back(), 3);
  node.overwrite("data/logs/replication-offset-checkpoint", "0\n2\norders 0 55\n");
  node.overwrite("data/logs/log-start-offset-checkpoint", "nonsense");
  expect_everything_back();
  EXPECT_EQ(node.log().remembered_high_watermark(), Offset(0));
}

TEST_F(ClosedStore, IsNotCleanIfItsTailIsTorn) {
  const std::string last = node.files(".log").back();
  const std::string content = node.content_of(last);
  node.overwrite(last, content.substr(0, content.size() - 10));
  node.reopen();
  EXPECT_EQ(node.log().end_offset(), Offset(59));
  EXPECT_FALSE(node.store->clean_shutdown_epoch().valid());
}

TEST_F(ClosedStore, IsCutAtAHoleWhenItHasToReadEverything) {
  node.overwrite("data/logs/recovery-point-offset-checkpoint", "");
  flip_byte(node.files(".log")[0], 3 * 971 + 500);
  node.reopen();
  EXPECT_EQ(node.log().end_offset(), Offset(3));
  EXPECT_EQ(node.log().remembered_high_watermark(), Offset(3));
  EXPECT_EQ(node.files(".log").size(), 1U);
}

TEST_F(ClosedStore, ForgetsALogThatIsRemoved) {
  node.reopen();
  node.log().raise_start(Offset(10));
  node.run_for(2min);
  node.wait([&](Callback<> done) { return node.store->remove({"orders", 0}, std::move(done)); });
  EXPECT_THAT(node.store->partitions(), testing::IsEmpty());
  node.append({"again"});
  node.flush();
  node.lose_power_and_restart();
  node.reopen();
  EXPECT_THAT(node.values(), testing::ElementsAre("again"));
  EXPECT_THAT(node.machine().list_files("data/logs"),
              testing::Each(testing::Not(testing::EndsWith("-delete"))));
}

TEST(LogStore, IdleLogsCostNoFileAndNoEvent) {
  LogNode node;
  for (int i = 0; i < 50; ++i) node.store->get_or_create({"idle", i}).begin_epoch(LeaderEpoch(0));
  const std::uint64_t events = node.simulation().events();
  node.run_for(10min);
  EXPECT_LT(node.simulation().events() - events, 5U);
  node.close();
  EXPECT_EQ(node.machine().list_files("data/logs").size(), 5U) << "four checkpoints and a marker";
}

TEST(LogStore, CheckpointsAHighWatermarkAnIntervalAfterItMoves) {
  LogNode node;
  node.append({"a", "b"});
  node.log().remember_high_watermark(Offset(1));
  node.run_for(4s);
  EXPECT_EQ(node.content_of("data/logs/replication-offset-checkpoint"), "0\n0\n");
  node.run_for(2s);
  node.kill_and_restart();
  node.reopen();
  EXPECT_EQ(node.log().remembered_high_watermark(), Offset(1));
}

}  // namespace
}  // namespace faultline::log
