#pragma once

#include <cstdint>
#include <vector>

#include "core/runtime/random.hpp"

/// Distributions that need logarithms. The last bit of std::log and std::pow differs between C
/// libraries, so these work theirs out by arithmetic alone.
namespace faultline::scenario {

/// Exponential, with a mean of 1: the gap between two events of a Poisson process.
double draw_exponential(Random& random);

/// Draws N from [0, count) in proportion to 1 / (N + 1)^exponent. Neither time nor memory grows
/// faster than the number of digits in `count`.
class Zipf {
 public:
  Zipf(std::int32_t count, double exponent);

  std::int32_t operator()(Random& random) const;

 private:
  /// How many ranks there are from `first`, a power of two, to the next.
  std::int64_t ranks_from(std::int64_t first) const;

  std::int32_t count_;
  double exponent_;
  /// For the ranks 1, 2 to 3, 4 to 7 and so on, as if all in an octave were as likely as its first.
  std::vector<double> weights_so_far_;
};

}  // namespace faultline::scenario
