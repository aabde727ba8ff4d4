#include "scenarios/workload/draws.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace faultline::scenario {
namespace {

/// Enough for twelve digits in either series.
constexpr int series_terms = 13;

/// For `x` above zero. frexp and ldexp only move the binary point, which is exact.
double natural_log(double x) {
  int twos = 0;
  const double fraction = std::frexp(x, &twos);
  const double z = (fraction - 1) / (fraction + 1);
  double sum = 0;
  for (int term = series_terms; term >= 0; --term) sum = sum * z * z + 1.0 / (2 * term + 1);
  return 2 * z * sum + twos * std::numbers::ln2;
}

double raised_to(double base, double exponent) {
  const double x = exponent * natural_log(base);
  const int twos = static_cast<int>(x / std::numbers::ln2);
  const double rest = x - twos * std::numbers::ln2;
  double sum = 1;
  for (int term = series_terms; term > 0; --term) sum = 1 + sum * rest / term;
  return std::ldexp(sum, twos);
}

}  // namespace

double draw_exponential(Random& random) {
  return std::max(0.0, -natural_log(1 - random.fraction()));
}

Zipf::Zipf(std::int32_t count, double exponent) : count_(count), exponent_(exponent) {
  double weights = 0;
  for (std::int64_t first = 1; first <= count; first *= 2) {
    weights +=
        static_cast<double>(ranks_from(first)) * raised_to(static_cast<double>(first), -exponent);
    weights_so_far_.push_back(weights);
  }
}

std::int64_t Zipf::ranks_from(std::int64_t first) const {
  return std::min(first, count_ - first + 1);
}

/// Proposes a rank by the octaves' weights, and turns it down as often as those overrate it.
std::int32_t Zipf::operator()(Random& random) const {
  while (true) {
    const double weight = random.fraction() * weights_so_far_.back();
    const auto octave = std::ranges::lower_bound(weights_so_far_, weight) - weights_so_far_.begin();
    const std::int64_t first = std::int64_t{1} << octave;
    const auto rank = static_cast<double>(first + random.below(ranks_from(first)));
    if (random.chance(raised_to(static_cast<double>(first) / rank, exponent_))) {
      return static_cast<std::int32_t>(rank) - 1;
    }
  }
}

}  // namespace faultline::scenario
