#pragma once

#include <string>
#include <vector>

#include "chaos/compare/comparison.hpp"
#include "chaos/compare/grid.hpp"

namespace faultline::chaos {

/// What a reader has to know before acting on `comparison`, which is complete but for its notes.
/// They refer to a variant by its place, from #1.
std::vector<std::string> notes_on(const Comparison& comparison, const Grid& grid);

}  // namespace faultline::chaos
