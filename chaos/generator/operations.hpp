#pragma once

#include "scenarios/model/document.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::chaos {

/// Adds a few operations to `document`, which loads as `world`, and any client that they call for.
void draw_operations(const scenario::Scenario& world, scenario::JsonNode& document);

}  // namespace faultline::chaos
