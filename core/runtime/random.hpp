#pragma once

#include <cstdint>
#include <string_view>

#include "core/runtime/ids.hpp"
#include "core/runtime/time.hpp"

namespace faultline {

/// A stream of pseudo-random numbers (SplitMix64) that is the same under every compiler, which the
/// standard distributions are not. Boost.Random's distributions accept it.
///
/// Never draw twice in one expression: compilers evaluate arguments in different orders.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed) : seed_(seed), state_(seed) {}

  /// An independent stream that depends on the seed and `name`, not on what was drawn so far.
  Random stream(std::string_view name) const;

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  /// In [0, bound), for a bound above zero.
  std::uint64_t below(std::uint64_t bound) { return (*this)() % bound; }
  /// In [0, 1).
  double fraction() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }
  bool chance(double probability) { return fraction() < probability; }
  /// In [low, high].
  Duration between(Duration low, Duration high) {
    return low + Duration(below((high - low).count() + 1));
  }
  Uuid uuid();

 private:
  std::uint64_t seed_;
  std::uint64_t state_;
};

}  // namespace faultline
