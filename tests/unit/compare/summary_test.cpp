#include "chaos/compare/summary.hpp"

#include <gmock/gmock.h>

#include "chaos/compare/ranking.hpp"

namespace faultline::chaos {
namespace {

using scenario::RunResult;

/// Ten steady seconds in which all of 1,000 records are acknowledged.
RunResult calm_run(Duration p99 = 10ms) {
  RunResult run;
  run.totals = {.records = {.sent = 1000, .acked = 1000}, .throughput = {1000, 100'000, 10s}};
  run.steady = {.throughput = run.totals.throughput, .acked = 1000, .ack_latency = {5ms, p99, p99}};
  run.usage = {.disk_bytes = 300'000, .loads = {{"broker-2", scenario::Resource::disk, 300}}};
  return run;
}

scenario::Scenario offering(std::optional<double> records_per_s) {
  return {.duration = 10s, .producers = {{.records_per_s = records_per_s}}};
}

/// With a seed for each p99, and `change` made to the first.
Variant variant_with(const std::vector<int>& p99s_ms,
                     const std::function<void(RunResult&)>& change = nullptr) {
  Variant variant;
  for (const int p99 : p99s_ms) variant.runs.push_back(calm_run(p99 * 1ms));
  if (change) change(variant.runs.front());
  summarise(variant, offering(100));
  return variant;
}

TEST(Figures, AreListedInTheOrderOfTheirNames) {
  for (std::size_t index = 0; index < figure_count; ++index) {
    EXPECT_EQ(figures()[index].figure, static_cast<Figure>(index));
  }
}

TEST(Summary, GivesTheMedianAndTheEndsOfTheFiguresThatThereAre) {
  const Variant variant = variant_with({40, 10, 20, 90});
  EXPECT_THAT(*variant[Figure::steady_ack_p99], testing::FieldsAre(10, 30, 90));
  EXPECT_FALSE(variant[Figure::fault_ack_p99]);
  EXPECT_FALSE(variant[Figure::steady_end_to_end_p50]);
}

TEST(Ranking, ASteadyLeadWinsThoughTheSeedsDifferByMore) {
  EXPECT_TRUE(beats(variant_with({100, 500, 900}), variant_with({200, 605, 995})));
  EXPECT_FALSE(beats(variant_with({200, 605, 995}), variant_with({100, 500, 900})));
}

TEST(Ranking, NeitherNoiseNorATrifleWins) {
  EXPECT_FALSE(beats(variant_with({100, 150, 90}), variant_with({200, 120, 160})));
  EXPECT_FALSE(beats(variant_with({100, 100, 100}), variant_with({103, 103, 103})));
}

TEST(Ranking, SpeedDoesNotMakeUpForHarmOnEvenOneSeed) {
  const Variant slow = variant_with({50, 50, 50});
  const auto beats_despite = [&](const std::function<void(RunResult&)>& flaw) {
    return beats(variant_with({10, 10, 10}, flaw), slow);
  };
  EXPECT_TRUE(beats_despite(nullptr));
  EXPECT_FALSE(beats_despite([](RunResult& run) { run.totals.records.lost = 1; }));
  EXPECT_FALSE(beats_despite(
      [](RunResult& run) { run.violations.push_back({.check = scenario::CheckName::ordering}); }));
  EXPECT_FALSE(beats_despite([](RunResult& run) { run.faults_that_hit_nothing.emplace_back(); }));
}

TEST(Ranking, ALossOnOneSeedIsNotNoise) {
  const auto lose_one = [](RunResult& run) { run.totals.records.lost = 1; };
  EXPECT_TRUE(beats(variant_with({10, 10, 10}), variant_with({10, 10, 10}, lose_one)));
}

TEST(Ranking, LuckDoesNotMakeUpForFewerCopies) {
  const auto with = [](Copies copies, int p99_ms) {
    Variant variant = variant_with({p99_ms});
    variant.copies = copies;
    return variant;
  };
  EXPECT_FALSE(beats(with({1, 1}, 10), with({3, 1}, 50)));
  EXPECT_FALSE(beats(with({3, 1}, 10), with({2, 2}, 50)));
  EXPECT_FALSE(beats(with({3, 2}, 50), with({1, 1}, 10)));
  EXPECT_TRUE(beats(with({3, 2}, 10), with({3, 1}, 10)));
}

TEST(Ranking, NamesAWinnerThatIsItselfUnbeaten) {
  std::vector variants{variant_with({30}), variant_with({20}), variant_with({10})};
  variants.push_back({.skipped = "it cannot exist"});
  rank(variants);
  EXPECT_EQ(variants[0].beaten_by, 2U);
  EXPECT_TRUE(variants[2].unbeaten());
  EXPECT_FALSE(variants[3].unbeaten());
}

TEST(Ranking, VariantsThatBeatEachOtherInACircleAreAllUnbeaten) {
  const auto with = [](Duration p50, int p99_ms, Duration end_to_end) {
    return variant_with({p99_ms}, [&](RunResult& run) {
      run.steady.ack_latency.p50 = p50;
      run.steady.consumed = 1000;
      run.steady.end_to_end.p50 = end_to_end;
    });
  };
  std::vector variants{with(100ms, 103, 106ms), with(106ms, 100, 103ms), with(103ms, 106, 100ms),
                       with(200ms, 200, 200ms)};
  ASSERT_TRUE(beats(variants[2], variants[0]));
  rank(variants);
  EXPECT_EQ(std::ranges::count_if(variants, &Variant::unbeaten), 3);
  EXPECT_FALSE(variants[3].unbeaten());
}

TEST(Ranking, TheLeadersInAFigureAreThoseThatNoneIsSurelyAheadOf) {
  const Variant quick = variant_with({100});
  const Variant about_as_quick = variant_with({102});
  const Variant slow = variant_with({150});
  const FigureSpec& p99 = figures()[static_cast<std::size_t>(Figure::steady_ack_p99)];
  const Variant* const rivals[] = {&slow, &quick, &about_as_quick};
  EXPECT_THAT(leaders_in(p99, rivals), testing::ElementsAre(&quick, &about_as_quick));
}

TEST(Ranking, TrafficCountsForEachRecord) {
  const Variant twice_as_fast = variant_with({10}, [](RunResult& run) {
    run.totals.throughput.records *= 2;
    run.usage.disk_bytes *= 2;
  });
  EXPECT_TRUE(beats(twice_as_fast, variant_with({10})));
}

TEST(Bottlenecks, AreTheOfferedRateUntilSomethingIsSaturated) {
  RunResult run = calm_run();
  EXPECT_EQ(find_bottleneck(run, offering(100)).text, "the offered rate (busiest: disk, 30%)");
  run.usage.loads[0].busy_permille = 978;
  EXPECT_EQ(find_bottleneck(run, offering(100)).text, "disk of broker-2 (98%)");
}

TEST(Bottlenecks, AreRoundTripsIfTheMostThatCanBeSentSaturatesNothing) {
  EXPECT_EQ(find_bottleneck(calm_run(), offering({})).kind, Bottleneck::Kind::round_trips);
}

TEST(Bottlenecks, AreNotHiddenByTheTimeInWhichNothingIsSent) {
  scenario::Scenario brief = offering({});
  brief.producers[0].stop = 3s;
  EXPECT_EQ(find_bottleneck(calm_run(), brief).kind, Bottleneck::Kind::resource);
}

TEST(Bottlenecks, AreTheFaultsOrRefusalsIfThoseKeptTheLoadFromBeingMet) {
  RunResult run = calm_run();
  run.totals.records.sent = 2000;
  run.totals.records.failed = 1000;
  EXPECT_EQ(find_bottleneck(run, offering(200)).kind, Bottleneck::Kind::failed_sends);
  run.under_faults.throughput.period = 5s;
  EXPECT_EQ(find_bottleneck(run, offering(200)).kind, Bottleneck::Kind::faults);
}

}  // namespace
}  // namespace faultline::chaos
