#pragma once

#include <vector>

#include "chaos/generator/palette.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::chaos {

/// One telling of `plot`, with times that count from its start. The plot says who is troubled in
/// what order; by which kind of fault, and exactly when, is drawn anew each time.
std::vector<scenario::Fault> draw_plot_faults(Plot plot, const scenario::Scenario& world);

}  // namespace faultline::chaos
