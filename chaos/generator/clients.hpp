#pragma once

#include "chaos/generator/palette.hpp"
#include "chaos/generator/section.hpp"

namespace faultline::chaos {

/// A producer for each topic. Together they offer 500 records or more, but for their idle spells.
Section draw_producers(const Features& features, const std::vector<const char*>& topics,
                       Duration duration);

/// Gives some of `producers` uneven arrivals, keys, sizes or rates.
void draw_unevenness(scenario::JsonNode& producers);

/// One or two groups that read all of `topics`.
Section draw_groups(Focus focus, const Features& features, const std::vector<const char*>& topics,
                    Duration duration);

/// One, which is mostly exactly-once.
Section draw_pipelines(const Features& features, const std::vector<const char*>& from,
                       const char* to);

}  // namespace faultline::chaos
