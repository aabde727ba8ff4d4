#pragma once

#include "chaos/compare/comparison.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::chaos {

/// What limits one run of `scenario`.
Bottleneck find_bottleneck(const scenario::RunResult& run, const scenario::Scenario& scenario);

/// Fills in all that follows from the variant's own runs, of which it has at least one.
void summarise(Variant& variant, const scenario::Scenario& scenario);

}  // namespace faultline::chaos
