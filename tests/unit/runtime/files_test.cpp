#include "core/runtime/files.hpp"

#include <gmock/gmock.h>

#include <set>

#include "tests/support/simulated_node.hpp"

namespace faultline {
namespace {

std::error_code replace_checkpoint(SimulatedNode& node, std::string_view text) {
  return node.await<std::error_code>([&](auto done) {
    return replace_file(node.runtime(), "checkpoint", Bytes::copy_of(text), std::move(done));
  });
}

std::string checkpoint_of(SimulatedNode& node) {
  return std::string(read_file(node.disk(), "checkpoint")->text());
}

TEST(ReplaceFile, APowerLossLeavesTheOldContentOrTheNewAndOnceItIsDoneTheNew) {
  const std::string old_text(2000, 'o');
  const std::string new_text(3000, 'n');
  std::set<std::string> while_under_way;
  std::set<std::string> once_done;
  for (int seed = 0; seed < 400; ++seed) {
    SimulatedNode node(seed);
    ASSERT_FALSE(replace_checkpoint(node, old_text));
    bool done = false;
    const Handle replacing = replace_file(node.runtime(), "checkpoint", Bytes::copy_of(new_text),
                                          [&](std::error_code error) { done = !error; });
    node.run_for(seed * 10us);
    node.lose_power_and_restart();
    (done ? once_done : while_under_way).insert(checkpoint_of(node));
  }
  EXPECT_THAT(while_under_way, testing::UnorderedElementsAre(old_text, new_text));
  EXPECT_THAT(once_done, testing::ElementsAre(new_text));
}

TEST(ReplaceFile, AFailureLeavesTheOldContent) {
  SimulatedNode node;
  replace_checkpoint(node, "old");
  const sim::Fault full = node.machine().fill_disk();
  EXPECT_EQ(replace_checkpoint(node, "new"), std::errc::no_space_on_device);
  EXPECT_EQ(checkpoint_of(node), "old");
}

TEST(ReplaceFile, DroppingTheHandleAbandonsIt) {
  SimulatedNode node;
  replace_checkpoint(node, "old");
  replace_file(node.runtime(), "checkpoint", Bytes::copy_of("new"), [](std::error_code) {
  }).cancel();
  node.run_for(1s);
  EXPECT_EQ(checkpoint_of(node), "old");
}

TEST(ParentDirectory, DropsTheLastPartOfAPath) {
  EXPECT_EQ(parent_directory("a/b/c"), "a/b");
  EXPECT_EQ(parent_directory("/a"), "/");
  EXPECT_EQ(parent_directory("a"), ".");
}

}  // namespace
}  // namespace faultline
