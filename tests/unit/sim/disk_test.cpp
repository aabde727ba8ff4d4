#include <gmock/gmock.h>

#include <set>

#include "tests/support/simulated_node.hpp"
#include "tests/unit/sim/units.hpp"

namespace faultline::sim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

constexpr std::size_t sector = 512;

/// A node with an empty file called "data" whose name is durable.
struct NodeWithFile : SimulatedNode {
  explicit NodeWithFile(std::uint64_t seed = 1, const DiskProfile& profile = {})
      : SimulatedNode(seed, {.disk = profile}), file(open("data")) {
    EXPECT_FALSE(sync_directory("."));
  }

  std::unique_ptr<File> open(const std::string& path) {
    return *disk().open(path, OpenMode::create);
  }
  std::error_code append(std::string_view text) { return file->append(Bytes::copy_of(text)); }
  std::error_code sync() {
    return await<std::error_code>([&](auto done) { return file->sync(std::move(done)); });
  }
  std::error_code sync_directory(const std::string& path) {
    return await<std::error_code>(
        [&](auto done) { return disk().sync_directory(path, std::move(done)); });
  }
  std::error_code remove(const std::string& path) {
    return await<std::error_code>([&](auto done) { return disk().remove(path, std::move(done)); });
  }
  std::string content() { return std::string(machine().read_file("data")->flatten().text()); }
  std::string content_after_power_loss() {
    lose_power_and_restart();
    file = open("data");
    return content();
  }
  std::int64_t millis_for(const std::function<void()>& action) {
    const Instant start = runtime().clock().now();
    action();
    return to_millis(runtime().clock().now() - start);
  }

  std::unique_ptr<File> file;
};

/// What `story` returns under each of many seeds.
std::set<std::string> outcomes_of(const std::function<std::string(NodeWithFile&)>& story) {
  std::set<std::string> outcomes;
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    NodeWithFile node(seed);
    outcomes.insert(story(node));
  }
  return outcomes;
}

/// The first byte of each sector, with "0" for a zero.
std::string sectors_of(const std::string& content) {
  std::string sectors;
  for (std::size_t i = 0; i < content.size(); i += sector) sectors += std::max(content[i], '0');
  return sectors;
}

TEST(SimulatedDisk, ReadsAcrossAppendsAndTruncations) {
  NodeWithFile node;
  node.append("small ");
  node.append(std::string(200, 'L'));
  node.append(" small");
  EXPECT_FALSE(node.file->truncate(8));
  node.append("!");
  EXPECT_EQ(node.file->read(3, 100)->text(), "ll LL!");
  EXPECT_EQ(node.file->read(50, 100)->text(), "");
}

TEST(SimulatedDisk, SharesLargeBuffersAndPacksSmallOnes) {
  NodeWithFile node;
  const Bytes batch = Bytes::copy_of(std::string(1000, 'x'));
  EXPECT_FALSE(node.file->append(batch));
  EXPECT_EQ(node.file->share(0, 1000)->pieces()[0].data(), batch.data());
  for (int i = 0; i < 1000; ++i) node.append("sixteen bytes...");
  EXPECT_LT(node.machine().read_file("data")->pieces().size(), 10U);
}

TEST(SimulatedDisk, ASharedRangeOutlivesATruncation) {
  NodeWithFile node;
  node.append("old");
  const Payload range = *node.file->share(0, 3);
  EXPECT_FALSE(node.file->truncate(0));
  node.append("new");
  EXPECT_EQ(range.flatten().text(), "old");
}

TEST(SimulatedDisk, KeepsATreeOfNames) {
  NodeWithFile node;
  Disk& disk = node.disk();
  EXPECT_EQ(disk.open("/a/b/z", OpenMode::create).error(), std::errc::no_such_file_or_directory);
  EXPECT_FALSE(disk.make_directory("/a/b"));
  node.open("/a/b/z");
  node.open("/a/b/y");
  EXPECT_FALSE(disk.rename("/a/b", "/a/c"));
  EXPECT_THAT(*disk.list("/a/c"), ElementsAre("y", "z"));
  EXPECT_EQ(disk.rename("/a/c/y", "/a/y"), std::errc::cross_device_link);
  EXPECT_FALSE(node.remove("/a"));
  EXPECT_FALSE(node.remove("/a"));
  EXPECT_THAT(node.machine().list_files("/"), ElementsAre("data"));
}

TEST(SimulatedDisk, AKillKeepsThePageCacheAndAWipeKeepsNothing) {
  NodeWithFile node;
  node.append("unsynced");
  node.kill_and_restart();
  EXPECT_EQ(node.content(), "unsynced");
  node.machine().wipe();
  EXPECT_FALSE(node.machine().read_file("data"));
}

TEST(SimulatedDisk, APowerLossKeepsWhatWasSyncedAndAnyMixOfOtherSectors) {
  const auto outcomes = outcomes_of([](NodeWithFile& node) {
    node.append(std::string(sector, 'S'));
    const Handle sync = node.file->sync([](std::error_code) {});
    node.append(std::string(sector, 'a') + std::string(sector, 'b'));
    node.run_for(1s);
    return sectors_of(node.content_after_power_loss());
  });
  EXPECT_THAT(outcomes, UnorderedElementsAre("S", "Sa", "S0", "Sab", "S0b", "Sa0", "S00"));
}

TEST(SimulatedDisk, APowerLossMayUndoATruncationUntilItIsSynced) {
  for (const bool synced : {false, true}) {
    const auto outcomes = outcomes_of([&](NodeWithFile& node) {
      node.append("keep, cut");
      node.sync();
      EXPECT_FALSE(node.file->truncate(4));
      if (synced) node.sync();
      return node.content_after_power_loss();
    });
    EXPECT_THAT(outcomes, Contains("keep"));
    EXPECT_EQ(outcomes.contains("keep, cut"), !synced);
    EXPECT_EQ(outcomes.size(), synced ? 1U : 2U);
  }
}

TEST(SimulatedDisk, APowerLossUndoesDirectoryChangesIndependently) {
  const auto outcomes = outcomes_of([](NodeWithFile& node) {
    node.open("a");
    EXPECT_FALSE(node.disk().rename("data", "b"));
    EXPECT_FALSE(node.disk().rename("b", "c"));
    node.lose_power_and_restart();
    std::string names;
    for (const std::string& name : node.machine().list_files(".")) names += name + ";";
    return names;
  });
  EXPECT_THAT(outcomes, UnorderedElementsAre("data;", "b;", "c;", "a;data;", "a;b;", "a;c;"));
}

TEST(SimulatedDisk, WritesEverythingBackAfterThirtySeconds) {
  const auto outcomes_after = [](Duration wait) {
    return outcomes_of([&](NodeWithFile& node) {
      node.append("text");
      EXPECT_FALSE(node.disk().make_directory("new"));
      node.run_for(wait);
      const std::string content = node.content_after_power_loss();
      return node.disk().exists("new") ? content : "no directory";
    });
  };
  EXPECT_GT(outcomes_after(29s).size(), 2U);
  EXPECT_THAT(outcomes_after(31s), ElementsAre("text"));
}

TEST(SimulatedDisk, AFastWriterIsHeldToTheDevicesPaceAndWrittenBackEarly) {
  NodeWithFile node(1, {.bandwidth = 10 * megabyte, .cache_size = 5 * megabyte});
  const Bytes block = Bytes::copy_of(std::string(megabyte / 10, 'x'));
  for (int i = 0; i < 100; ++i) {
    EXPECT_FALSE(node.file->append(block));
    node.await<bool>([&](auto done) {
      return node.runtime().clock().soon([done = std::move(done)]() mutable { done(true); });
    });
  }
  EXPECT_GT(node.simulation().now(), 850ms);
  EXPECT_LT(node.simulation().now(), 1100ms);
  EXPECT_GT(node.content_after_power_loss().find('\0'), 8 * megabyte);
  EXPECT_GT(node.file->size(), 8 * megabyte);
}

TEST(SimulatedDisk, SyncsQueueForBandwidthButShareAFlush) {
  NodeWithFile node(1, {.sync_latency = 10ms, .seek_latency = 0ms, .bandwidth = 10 * megabyte});
  node.append(std::string(megabyte, 'x'));
  EXPECT_EQ(node.millis_for([&] { node.sync(); }), 110);

  const auto sync_many = [&] {
    for (int i = 0; i < 50; ++i) node.file->sync([](std::error_code) {}).detach();
    node.sync();
  };
  EXPECT_EQ(node.millis_for(sync_many), 20);
}

TEST(SimulatedDisk, ReadsAreColdPastTheCacheSizeAndAfterAReboot) {
  NodeWithFile node(1, {.seek_latency = 8ms, .cache_size = megabyte});
  node.append(std::string(2 * megabyte, 'x'));
  node.sync();
  EXPECT_TRUE(node.file->cached(3 * megabyte / 2, megabyte / 2));
  EXPECT_FALSE(node.file->cached(0, 100));
  EXPECT_EQ(node.millis_for([&] { EXPECT_TRUE(node.file->read(0, 100)); }), 8);
  EXPECT_EQ(node.millis_for([&] { EXPECT_TRUE(node.file->read(0, 100)); }), 0);

  node.content_after_power_loss();
  EXPECT_FALSE(node.file->cached(0, 100));
  node.await<std::error_code>(
      [&](auto done) { return node.file->prefetch(0, 100, std::move(done)); });
  EXPECT_TRUE(node.file->cached(0, 100));
}

TEST(SimulatedDisk, SlowDiskFaultsAddUpAndSpareThePageCache) {
  NodeWithFile node;
  Fault first = node.machine().slow_disk(100ms);
  const Fault second = node.machine().slow_disk(200ms);
  EXPECT_EQ(node.millis_for([&] { node.append("x"); }), 0);
  EXPECT_EQ(node.millis_for([&] { node.sync(); }), 301);
  first.heal();
  EXPECT_EQ(node.millis_for([&] { node.sync(); }), 201);
}

TEST(SimulatedDisk, AFullDiskTakesWhatFitsUntilSpaceIsFreed) {
  NodeWithFile node(1, {.capacity = 10});
  EXPECT_FALSE(node.open("other")->append(Bytes::copy_of("123456")));
  EXPECT_EQ(node.append("abcdef"), std::errc::no_space_on_device);
  EXPECT_EQ(node.content(), "abcd");
  node.remove("other");
  EXPECT_FALSE(node.append("ef"));

  Fault full = node.machine().fill_disk();
  EXPECT_EQ(node.append("g"), std::errc::no_space_on_device);
  full.heal();
  EXPECT_FALSE(node.append("g"));
}

TEST(SimulatedDisk, AFailedSyncDropsTheDirtyPages) {
  NodeWithFile node;
  node.append("safe");
  node.sync();
  node.append("lost");
  Fault broken = node.machine().break_disk();
  EXPECT_EQ(node.append("refused"), std::errc::io_error);
  EXPECT_EQ(node.sync(), std::errc::io_error);
  broken.heal();
  EXPECT_FALSE(node.sync());
  EXPECT_EQ(node.content(), "safe" + std::string(4, '\0'));
}

TEST(SimulatedDisk, ALoopBlockedOnTheDiskDoesNotHoldUpTheSideLoop) {
  NodeWithFile node;
  node.append("cold");
  node.sync();
  node.content_after_power_loss();
  const auto side = node.runtime().start_side_loop();
  std::vector<std::string> ran;
  const Handle on_main = node.runtime().clock().after(1s, [&] { ran.emplace_back("main"); });
  const Handle on_side = side->runtime().clock().after(2s, [&] { ran.emplace_back("side"); });

  const Fault slow = node.machine().slow_disk(10s);
  node.execute([&] { EXPECT_TRUE(node.file->read(0, 4)); });
  node.run_for(9s);
  EXPECT_THAT(ran, ElementsAre("side"));
  node.run_for(2s);
  EXPECT_THAT(ran, ElementsAre("side", "main"));
}

TEST(Rot, SparesWhatWasJustWrittenAndOutlastsAPowerLoss) {
  NodeWithFile node;
  ASSERT_FALSE(node.append("old"));
  node.run_for(5s);
  ASSERT_FALSE(node.append("new"));
  EXPECT_EQ(node.machine().corruptible_bytes("data"), 3U);

  node.machine().corrupt("data", 1, 0x20);
  EXPECT_FALSE(node.file->cached(0, 6));
  EXPECT_EQ(node.content_after_power_loss(), "oLdnew");
  EXPECT_EQ(node.machine().read_file_as_written("data").flatten().text(), "oldnew");
}

TEST(Rot, MayBeReadButNotSharedUntilItIsWrittenOver) {
  NodeWithFile node;
  ASSERT_FALSE(node.append("sound"));
  node.run_for(5s);
  node.machine().corrupt("data", 2, 0x20);
  EXPECT_EQ(node.file->read(0, 5)->text(), "soUnd");
  EXPECT_TRUE(node.file->share(0, 2));
  EXPECT_ANY_THROW(std::ignore = node.file->share(0, 3));

  ASSERT_FALSE(node.file->truncate(2));
  ASSERT_FALSE(node.append("lid"));
  EXPECT_TRUE(node.file->share(0, 5));
}

}  // namespace
}  // namespace faultline::sim
