#include "chaos/hunt/side_effects.hpp"

#include <gmock/gmock.h>

namespace faultline::chaos {
namespace {

using enum scenario::CheckName;

scenario::RunResult run_that_lawfully_fails(std::initializer_list<scenario::CheckName> checks,
                                            std::int64_t acked = 1) {
  scenario::RunResult run;
  run.totals.records.acked = acked;
  for (const scenario::CheckName check : checks) {
    run.violations.push_back({.check = check, .cause = scenario::Cause::settings});
  }
  return run;
}

TEST(SideEffects, OnlyThoseOfTheFindingsOwnCheckMayNotComeBack) {
  SideEffects effects({.check = durability}, run_that_lawfully_fails({durability, duplicates}));
  EXPECT_TRUE(effects.admit(run_that_lawfully_fails({durability})));
  EXPECT_TRUE(effects.admit(run_that_lawfully_fails({duplicates})));
  EXPECT_FALSE(effects.admit(run_that_lawfully_fails({durability})));
}

TEST(SideEffects, AFigureMayBeMissedAsLongAsSomethingIsAcknowledged) {
  SideEffects effects({.check = durability}, run_that_lawfully_fails({}));
  EXPECT_TRUE(effects.admit(run_that_lawfully_fails({availability})));
  EXPECT_FALSE(effects.admit(run_that_lawfully_fails({availability}, 0)));
}

TEST(SideEffects, AWeaknessOfTheSettingsExcusesOnlyWhatShrinkingBrought) {
  const scenario::RunResult found = run_that_lawfully_fails({durability, latency});
  std::vector<scenario::CheckName> allowed;
  SideEffects(found.violations.front(), found)
      .excuse(run_that_lawfully_fails({durability, throughput, latency}), allowed);
  EXPECT_THAT(allowed, testing::ElementsAre(throughput));
}

}  // namespace
}  // namespace faultline::chaos
