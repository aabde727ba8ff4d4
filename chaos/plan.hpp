#pragma once

#include <cstdint>

#include "scenarios/model/scenario.hpp"

namespace faultline::chaos {

/// `scenario` with its `chaos` key, if it has one, replaced by explicit faults drawn from `seed`.
/// They join the faults that it lists, and those count towards `max_down`.
scenario::Scenario plan_faults(scenario::Scenario scenario, std::uint64_t seed);

}  // namespace faultline::chaos
