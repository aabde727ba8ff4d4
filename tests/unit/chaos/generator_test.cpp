#include <gmock/gmock.h>

#include <set>

#include "chaos/generator/generate.hpp"
#include "scenarios/model/load.hpp"
#include "scenarios/model/spellings.hpp"

namespace faultline::chaos {
namespace {

TEST(Generator, ASeedAlwaysGivesTheSameScenario) {
  EXPECT_EQ(generate(7), generate(7));
  EXPECT_NE(generate(7), generate(8));
}

TEST(Generator, EachSeedHasAFewKindsOfFaultAndTogetherTheyHaveAll) {
  std::set<scenario::FaultKind> kinds;
  std::set<scenario::MomentKind> moments;
  std::set<scenario::OperationKind> operations;
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    const auto loaded = scenario::load(generate(seed), "generated");
    ASSERT_TRUE(loaded) << "seed " << seed << ": " << loaded.error().message;
    EXPECT_THAT(loaded->warnings, testing::IsEmpty()) << "seed " << seed;
    std::set<scenario::FaultKind> own;
    for (const scenario::Fault& fault : loaded->scenario.faults) {
      own.insert(fault.kind);
      if (fault.on) moments.insert(fault.on->kind);
    }
    for (const auto& operation : loaded->scenario.operations) operations.insert(operation.kind);
    EXPECT_LT(own.size(), std::size(scenario::fault_kinds) * 3 / 4);
    kinds.merge(own);
  }
  // All but the two that act on replies, whose effects a reset or a perturbation has too.
  EXPECT_EQ(kinds.size(), std::size(scenario::fault_kinds) - 2);
  EXPECT_EQ(moments.size(), std::size(scenario::moment_kinds));
  EXPECT_EQ(operations.size(), std::size(scenario::operation_kinds));
}

}  // namespace
}  // namespace faultline::chaos
