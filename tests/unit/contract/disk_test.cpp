#include "core/runtime/files.hpp"
#include "tests/unit/contract/contract.hpp"

namespace faultline {
namespace {

using testing::ElementsAre;

class DiskContract : public Contract {
 protected:
  std::string at(const std::string& name) { return world->directory() + "/" + name; }

  std::unique_ptr<File> write(const std::string& name, std::string_view content) {
    auto file = *disk().open(at(name), OpenMode::create);
    EXPECT_FALSE(file->append(Bytes::copy_of(content)));
    return file;
  }
  std::string read(const std::string& name) {
    return std::string(read_file(disk(), at(name))->text());
  }
  std::error_code finish(const std::function<Handle(Callback<std::error_code>)>& start) {
    return world->await<std::error_code>(start);
  }
  std::error_code remove(const std::string& name) {
    return finish([&](auto done) { return disk().remove(at(name), std::move(done)); });
  }
  std::error_code sync(File& file) {
    return finish([&](auto done) { return file.sync(std::move(done)); });
  }

  /// Sends a whole file to a peer that does not read until the file has been cut at `cut` and
  /// filled again with something else.
  void expect_a_slow_reader_to_miss_the_change(std::size_t size, std::size_t cut, bool synced) {
    const std::string text = pattern(size);
    const auto file = write(fmt::format("{}-{}-{}", size, cut, synced), text);
    ASSERT_FALSE(synced && sync(*file));
    const auto [reader, sender] = connect();
    reader.connection->set_reading(false);
    sender.connection->send(*file->share(0, size));
    world->run_for(5ms);

    ASSERT_FALSE(file->truncate(cut));
    const std::string replacement(size - cut, '#');
    ASSERT_FALSE(file->append(Bytes::copy_of(replacement)));
    reader.connection->set_reading(true);
    ASSERT_TRUE(receives(reader, size));
    EXPECT_TRUE(reader.received == text) << size << " bytes, cut at " << cut;
    EXPECT_TRUE(file->read(0, size)->text() == text.substr(0, cut) + replacement);
  }
};
ON_RUNTIMES(DiskContract, "simulated", "real", "tmpfs");

TEST_P(DiskContract, TheModeSaysWhatBecomesOfAMissingOrAnExistingFile) {
  EXPECT_EQ(disk().open(at("a"), OpenMode::existing).error(), std::errc::no_such_file_or_directory);
  EXPECT_EQ(disk().open(at("b/c"), OpenMode::create).error(), std::errc::no_such_file_or_directory);
  EXPECT_EQ(disk().open(world->directory(), OpenMode::existing).error(), std::errc::is_a_directory);
  write("a", "one");
  write("a", " two");
  EXPECT_EQ(read("a"), "one two");
  EXPECT_EQ((*disk().open(at("a"), OpenMode::replace))->size(), 0U);
  EXPECT_EQ(read("a"), "");
}

TEST_P(DiskContract, AReadStopsAtTheEnd) {
  const auto file = write("a", "0123456789");
  EXPECT_EQ(file->read(2, 3)->text(), "234");
  EXPECT_EQ(file->read(8, std::size_t{1} << 40)->text(), "89");
  EXPECT_EQ(file->read(11, 1)->text(), "");
}

TEST_P(DiskContract, AnAppendOfManyPiecesContinuesFromATruncation) {
  const auto file = write("a", "kept, cut");
  ASSERT_FALSE(file->truncate(4));
  EXPECT_EQ(read("a"), "kept");
  Payload pieces;
  for (int i = 0; i < 2000; ++i) pieces.append(Bytes::copy_of("+"));
  ASSERT_FALSE(file->append(pieces));
  EXPECT_EQ(file->size(), 2004U);
  EXPECT_EQ(read("a"), "kept" + std::string(2000, '+'));
}

TEST_P(DiskContract, AFileThatIsOpenTwiceIsOneFile) {
  const auto first = write("a", "one");
  const auto second = write("a", " two");
  ASSERT_FALSE(first->append(Bytes::copy_of(" three")));
  EXPECT_EQ(second->read(0, 100)->text(), "one two three");
}

TEST_P(DiskContract, AnOpenFileOutlivesItsName) {
  const auto replaced = write("b", "old");
  const auto file = write("a", "new");
  ASSERT_FALSE(disk().rename(at("a"), at("b")));
  EXPECT_FALSE(disk().exists(at("a")));
  EXPECT_EQ(read("b"), "new");
  EXPECT_EQ(replaced->read(0, 3)->text(), "old");
  ASSERT_FALSE(remove("b"));
  ASSERT_FALSE(file->append(Bytes::copy_of("er")));
  EXPECT_FALSE(sync(*file));
  EXPECT_EQ(file->read(0, 5)->text(), "newer");
}

TEST_P(DiskContract, DirectoriesAreMadeListedRenamedAndRemovedWhole) {
  ASSERT_FALSE(disk().make_directory(at("top/middle/bottom")));
  ASSERT_FALSE(disk().make_directory(at("top/middle")));
  write("top/z", "");
  write("top/a", "");
  EXPECT_EQ(disk().make_directory(at("top/a")), std::errc::file_exists);
  EXPECT_EQ(disk().list(at("top/a")).error(), std::errc::not_a_directory);
  ASSERT_FALSE(disk().rename(at("top"), at("moved")));
  EXPECT_THAT(*disk().list(at("moved")), ElementsAre("a", "middle", "z"));
  EXPECT_FALSE(remove("moved"));
  EXPECT_FALSE(remove("moved"));
  EXPECT_EQ(disk().list(at("moved")).error(), std::errc::no_such_file_or_directory);
  EXPECT_EQ(finish([&](auto done) { return disk().sync_directory(at("moved"), std::move(done)); }),
            std::errc::no_such_file_or_directory);
}

TEST_P(DiskContract, SyncsEndInOrderAndGoOnWithoutTheirFile) {
  auto file = write("a", "content");
  std::vector<int> ended;
  for (const int i : {1, 2, 3}) {
    file->sync([&, i](std::error_code error) { ended.push_back(error ? -i : i); }).detach();
    file->sync([](std::error_code) { ADD_FAILURE() << "it ran"; }).cancel();
  }
  file.reset();
  EXPECT_TRUE(ended.empty());
  ASSERT_TRUE(world->run_until([&] { return ended.size() == 3; }));
  EXPECT_THAT(ended, ElementsAre(1, 2, 3));
}

TEST_P(DiskContract, AFileIsReplacedWhole) {
  write("a", "old");
  EXPECT_FALSE(finish([&](auto done) {
    return replace_file(runtime(), at("a"), Bytes::copy_of("new"), std::move(done));
  }));
  EXPECT_EQ(read("a"), "new");
  EXPECT_THAT(*disk().list(world->directory()), ElementsAre("a"));
}

TEST_P(DiskContract, WhatWasPrefetchedIsCached) {
  const auto file = write("a", pattern(100'000));
  EXPECT_FALSE(finish([&](auto done) { return file->prefetch(10, 90'000, std::move(done)); }));
  EXPECT_TRUE(file->cached(10, 90'000));
}

TEST_P(DiskContract, SharedRangesGoOutBetweenOtherBytes) {
  const auto file = write("a", "0123456789");
  const Payload range = *file->share(2, 3);
  Payload frame = Bytes::copy_of("<");
  frame.append(range);
  frame.append(range);
  frame.append(*file->share(5, 0));
  frame.append(Bytes::copy_of("|"));
  frame.append(*file->share(9, 1));
  EXPECT_EQ(frame.size(), 9U);
  const auto [reader, sender] = connect();
  sender.connection->send(frame);
  ASSERT_TRUE(receives(reader, 9));
  EXPECT_EQ(reader.received, "<234234|9");
}

TEST_P(DiskContract, ARangeThatIsNotYetSentOutlivesAllThatHappensToItsFile) {
  Payload ranges = *write("removed", "one ")->share(0, 4);
  ranges.append(*write("replaced", "two ")->share(0, 4));
  const auto cut = write("cut", "three");
  ranges.append(*cut->share(0, 5));
  ASSERT_FALSE(remove("removed"));
  ASSERT_FALSE((*disk().open(at("replaced"), OpenMode::replace))->append(Bytes::copy_of("####")));
  ASSERT_FALSE(cut->truncate(2));
  ASSERT_FALSE(cut->append(Bytes::copy_of("###")));

  const auto [reader, sender] = connect();
  sender.connection->send(ranges);
  ASSERT_TRUE(receives(reader, 13));
  EXPECT_EQ(reader.received, "one two three");
}

TEST_P(DiskContract, ARangeThatWaitsInASocketOutlivesATruncationAndAnAppend) {
  for (const bool synced : {false, true}) {
    for (const std::size_t cut : {0, 1, 5000, 8192, 39'999}) {
      expect_a_slow_reader_to_miss_the_change(40'000, cut, synced);
    }
  }
}

TEST_P(DiskContract, ARangeThatIsPartlySentOutlivesATruncationAndAnAppend) {
  expect_a_slow_reader_to_miss_the_change(flood_bytes, 100'001, false);
}

}  // namespace
}  // namespace faultline
