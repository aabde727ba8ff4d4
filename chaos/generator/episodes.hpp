#pragma once

#include <vector>

#include "chaos/generator/palette.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::chaos {

/// Faults for `world`, in order of time.
///
/// Most real bugs take a few faults in a tight order, which faults at independent times seldom
/// fall into. So a seed follows its palette's plot, or makes up a few episodes: a fault or two,
/// and more that are aimed at what those set off. It plays them again and again, with other
/// timings.
std::vector<scenario::Fault> draw_episodes(const scenario::Scenario& world, const Palette& palette);

}  // namespace faultline::chaos
