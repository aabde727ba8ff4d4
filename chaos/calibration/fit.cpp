#include "chaos/calibration/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace faultline::chaos {
namespace {

/// Enough for what the observations settle, and too few to chase their noise.
constexpr int fitting_rounds = 200;

template <class Price>
double time_at(const std::array<Price, sim::cost_count>& prices, const Observation& seen) {
  return std::inner_product(seen.units.begin(), seen.units.end(), prices.begin(), 0.0);
}

}  // namespace

// Richardson-Lucy: each round scales a price by how far the observations that it has a share in
// fall short, so no price turns negative.
sim::Prices fit_prices(sim::Prices prices, std::span<const Observation> observations) {
  std::array<double, sim::cost_count> fitted{};
  std::ranges::copy(prices.values, fitted.begin());
  for (int round = 0; round < fitting_rounds; ++round) {
    std::array<double, sim::cost_count> wanted{};
    std::array<double, sim::cost_count> weight{};
    for (const Observation& seen : observations) {
      const double modelled = time_at(fitted, seen);
      for (std::size_t cost = 0; cost < sim::cost_count; ++cost) {
        wanted[cost] += seen.units[cost] / modelled;
        weight[cost] += seen.units[cost] / seen.picoseconds;
      }
    }
    for (std::size_t cost = 0; cost < sim::cost_count; ++cost) {
      if (weight[cost] > 0) fitted[cost] *= wanted[cost] / weight[cost];
    }
  }
  std::ranges::transform(fitted, prices.values.begin(),
                         [](double price) { return std::llround(price); });
  return prices;
}

double misfit(const sim::Prices& prices, std::span<const Observation> observations) {
  double sum = 0;
  for (const Observation& seen : observations) {
    sum += std::abs(time_at(prices.values, seen) / seen.picoseconds - 1);
  }
  return sum / static_cast<double>(observations.size());
}

}  // namespace faultline::chaos
