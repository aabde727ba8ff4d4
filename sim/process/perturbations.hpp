#pragma once

#include <list>
#include <string>

#include "core/runtime/random.hpp"
#include "sim/fault.hpp"

namespace faultline::sim {

/// The perturbation points that are live on one machine. See Runtime::perturbed.
class Perturbations {
 public:
  /// Each pass of `point` is perturbed with `probability`, and if it is a delay, by up to
  /// `longest`.
  Fault add(std::string point, double probability, Duration longest, Random random) {
    const auto live = live_.insert(live_.end(), {std::move(point), probability, longest, random});
    return Fault([this, live] { live_.erase(live); });
  }

  bool strikes(std::string_view point) { return striking(point) != nullptr; }

  Duration delay_at(std::string_view point) {
    Live* live = striking(point);
    return live == nullptr ? Duration::zero() : live->random.between(0s, live->longest);
  }

 private:
  struct Live {
    std::string point;
    double probability;
    Duration longest;
    Random random;
  };

  Live* striking(std::string_view point) {
    for (Live& live : live_) {
      if (live.point == point && live.random.chance(live.probability)) return &live;
    }
    return nullptr;
  }

  std::list<Live> live_;
};

}  // namespace faultline::sim
