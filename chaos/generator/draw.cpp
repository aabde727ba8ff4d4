#include "chaos/generator/draw.hpp"

#include <rapidcheck/gen/Numeric.h>
#include <rapidcheck/gen/Transform.h>

#include <algorithm>

namespace faultline::chaos::draw {

std::int64_t number(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

Duration time(Duration low, Duration high) { return 1ms * number(low / 1ms, high / 1ms); }

Duration any_scale(Duration low, Duration high) {
  std::int64_t doublings = 0;
  while (low * (std::int64_t{2} << doublings) < high) ++doublings;
  const Duration from = low * (std::int64_t{1} << number(0, doublings));
  return time(from, std::max(from, std::min(2 * from, high)));
}

}  // namespace faultline::chaos::draw
