#pragma once

#include <span>
#include <string_view>

/// The marks in the core's source, which the build collects. Each list is sorted.
namespace faultline::scenario {

/// What is passed to Runtime::probe.
std::span<const std::string_view> probe_names();

/// What is passed to Runtime::perturbed or Runtime::perturbing_delay.
std::span<const std::string_view> perturbation_points();

}  // namespace faultline::scenario
