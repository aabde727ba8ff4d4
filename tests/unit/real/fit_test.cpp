#include "chaos/calibration/fit.hpp"

#include <gmock/gmock.h>

namespace faultline::chaos {
namespace {

using sim::Cost;

Observation took(double picoseconds, std::initializer_list<std::pair<Cost, double>> work) {
  Observation seen{.picoseconds = picoseconds};
  for (const auto& [cost, units] : work) seen.units[static_cast<std::size_t>(cost)] = units;
  return seen;
}

TEST(Fit, RecoversThePricesThatMadeTheObservations) {
  constexpr double request = 20e6;
  constexpr double byte = 900;
  std::vector<Observation> seen;
  for (const auto& [requests, bytes] : {std::pair{1.0, 50.0}, {0.02, 400.0}, {0.02, 40'000.0}}) {
    seen.push_back(took(requests * request + bytes * byte,
                        {{Cost::request, requests}, {Cost::send_byte, bytes}}));
  }
  EXPECT_GT(misfit(sim::round_prices, seen), 0.5);
  const sim::Prices fitted = fit_prices(sim::round_prices, seen);
  EXPECT_NEAR(static_cast<double>(fitted[Cost::request]), request, request / 100);
  EXPECT_NEAR(static_cast<double>(fitted[Cost::send_byte]), byte, byte / 100);
  EXPECT_LT(misfit(fitted, seen), 0.01);
}

TEST(Fit, KeepsWhatTheObservationsCannotTell) {
  const sim::Prices fitted =
      fit_prices(sim::round_prices, std::vector{took(21e6, {{Cost::request, 1}, {Cost::send, 1}})});
  EXPECT_EQ(fitted[Cost::request], 3 * sim::round_prices[Cost::request]);
  EXPECT_EQ(fitted[Cost::send], 3 * sim::round_prices[Cost::send]);
  EXPECT_EQ(fitted[Cost::record], sim::round_prices[Cost::record]);
}

TEST(Fit, NoPriceTurnsNegativeWhenMoreWorkSeemsToTakeLessTime) {
  const std::vector seen{took(10e6, {{Cost::request, 1}}),
                         took(8e6, {{Cost::request, 1}, {Cost::record, 10}})};
  EXPECT_THAT(fit_prices(sim::round_prices, seen).values, testing::Each(testing::Ge(0)));
}

}  // namespace
}  // namespace faultline::chaos
