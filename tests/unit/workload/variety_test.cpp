#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "scenarios/workload/draws.hpp"
#include "scenarios/workload/offer_schedule.hpp"
#include "scenarios/workload/record_content.hpp"

namespace faultline::scenario {
namespace {

/// Of a life that begins `elapsed` into a scenario of 100 s, in seconds since time 0.
std::vector<double> due_times(const ProducerSpec& spec, Duration elapsed = 0s) {
  OfferSchedule schedule(spec, 1, 100s, Instant() + elapsed, elapsed, Random(1));
  std::vector<double> times;
  for (; const auto due = schedule.next_due(Instant()); schedule.advance()) {
    times.push_back(to_seconds(*due - Instant()));
  }
  return times;
}

TEST(Draws, AnExponentialIsMinusTheLogarithmOfAFraction) {
  Random ours(1);
  Random theirs(1);
  for (int draw = 0; draw < 1000; ++draw) {
    EXPECT_NEAR(draw_exponential(ours), -std::log(1 - theirs.fraction()), 1e-12);
  }
}

TEST(Draws, ZipfGivesEachKeyItsShare) {
  constexpr int keys = 11;
  constexpr int draws = 40'000;
  for (const double exponent : {0.5, 1.0, 2.5}) {
    const Zipf zipf(keys, exponent);
    Random random(1);
    std::vector<int> hits(keys);
    for (int draw = 0; draw < draws; ++draw) ++hits.at(zipf(random));
    double weights = 0;
    for (int rank = 1; rank <= keys; ++rank) weights += std::pow(rank, -exponent);
    for (int key = 0; key < keys; ++key) {
      const double expected = draws * std::pow(key + 1, -exponent) / weights;
      EXPECT_NEAR(hits[key], expected, 4 * std::sqrt(expected)) << exponent << ", key " << key;
    }
  }
}

TEST(Draws, ZipfReachesTheLastOctaveOfTheMostKeysThatThereCanBe) {
  const Zipf zipf(INT32_MAX, 0.01);
  Random random(1);
  int high = 0;
  for (int draw = 0; draw < 1000; ++draw) high += zipf(random) > INT32_MAX / 2 ? 1 : 0;
  EXPECT_NEAR(high, 500, 60);
}

TEST(OfferSchedules, PoissonArrivalsKeepTheRateAndHaveExponentialGaps) {
  const std::vector<double> times = due_times({.arrivals = Arrivals::poisson});
  EXPECT_NEAR(static_cast<double>(times.size()), 10'000, 400);
  double long_gaps = 0;
  for (std::size_t next = 1; next < times.size(); ++next) {
    if (times[next] - times[next - 1] > 0.02) ++long_gaps;
  }
  EXPECT_NEAR(long_gaps / static_cast<double>(times.size()), std::exp(-2), 0.015);
}

TEST(OfferSchedules, ALaterLifeJoinsARampWhereItHasGotTo) {
  const ProducerSpec ramp{.rates = {{0s, 0}, {100s, 100}}};
  const std::vector<double> times = due_times(ramp);
  ASSERT_EQ(times.size(), 5000U);
  EXPECT_NEAR(times[1250], 50, 1e-6);
  const std::vector<double> later = due_times(ramp, 50s);
  ASSERT_EQ(later.size(), 3750U);
  EXPECT_NEAR(later.front(), 50, 1e-6);
}

TEST(OfferSchedules, NothingFallsDueWhileTheRateIsZero) {
  const ProducerSpec gap{.rates = {{0s, 1}, {2s, 1}, {2s, 0}, {98s, 0}, {98s, 1}}};
  EXPECT_THAT(due_times(gap), testing::ElementsAre(0, 1, 98, 99));
}

TEST(ValueSizes, FollowTheirBandsAndAValueOfAnotherSizeDoesNotVerify) {
  const SizeBand bands[] = {{10, 10, 0.75}, {20, 21, 1}};
  const ValueShape shape{.size = 21, .compressibility = 0.5, .sizes = bands};
  std::map<std::size_t, int> counts;
  for (RecordId id(0); id.value < 4000; id = id.next()) {
    std::string value(make_value(id, shape).text());
    ++counts[value.size()];
    ASSERT_TRUE(is_value_of(id, shape, as_bytes(value)));
    ASSERT_FALSE(is_value_of(id, shape, as_bytes(value + value.back())));
    ++value[id.value % value.size()];
    ASSERT_FALSE(is_value_of(id, shape, as_bytes(value)));
  }
  EXPECT_EQ(counts.size(), 3U);
  EXPECT_NEAR(counts[10], 3000, 100);
  EXPECT_NEAR(counts[21], 500, 80);
}

}  // namespace
}  // namespace faultline::scenario
