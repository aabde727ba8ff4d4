#pragma once

#include "chaos/generator/palette.hpp"
#include "chaos/generator/section.hpp"

namespace faultline::chaos {

/// A producer for each topic. Together they offer 500 records or more, but for their idle spells.
Section draw_producers(const std::vector<const char*>& topics, Duration duration);

/// One or two groups that read all of `topics`.
Section draw_groups(Focus focus, const std::vector<const char*>& topics, Duration duration);

}  // namespace faultline::chaos
