#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/fuzz/targets/target.hpp"

namespace faultline::fuzz {
namespace {

TEST(Fuzz, EverySeedGetsPastItsParser) {
  for (const Target& target : all_targets()) {
    const std::vector<Bytes> seeds = target.seeds();
    for (std::size_t i = 0; i < seeds.size(); ++i) {
      EXPECT_TRUE(target.run(seeds[i])) << target.name << " seed " << i + 1;
    }
  }
}

TEST(Fuzz, WhatWasFoundStaysFixed) {
  const auto targets = all_targets();
  for (const auto& folder : std::filesystem::directory_iterator("tests/fuzz/finds")) {
    const auto* target =
        std::ranges::find(targets, folder.path().filename().string(), &Target::name);
    ASSERT_NE(target, targets.end()) << folder << " is named after no target";
    for (const auto& find : std::filesystem::directory_iterator(folder)) {
      std::ostringstream input;
      input << std::ifstream(find.path()).rdbuf();
      EXPECT_NO_THROW(target->run(Bytes::copy_of(input.str()))) << find;
    }
  }
}

}  // namespace
}  // namespace faultline::fuzz
