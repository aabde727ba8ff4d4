#pragma once

#include <span>

#include "sim/usage.hpp"

namespace faultline::chaos {

/// The work that a node does for a record, and the CPU time that a real one took over it.
struct Observation {
  std::array<double, sim::cost_count> units{};
  double picoseconds = 0;
};

/// Moves `prices` towards those at which each observation's work takes its time. Costs that always
/// come together keep their ratio, and one that is never observed keeps its price.
sim::Prices fit_prices(sim::Prices prices, std::span<const Observation> observations);

/// The mean of the relative errors.
double misfit(const sim::Prices& prices, std::span<const Observation> observations);

}  // namespace faultline::chaos
