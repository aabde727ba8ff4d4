#pragma once

#include <span>
#include <string>
#include <string_view>

namespace faultline::scenario {
struct RunResult;
struct Timeline;
}  // namespace faultline::scenario

namespace faultline::chaos {
struct Comparison;
struct HuntResult;
}  // namespace faultline::chaos

/// Results as web pages. Each is one file that needs nothing else, and may not use the network.
namespace faultline::report {

struct Rerun;

std::string run_page(const scenario::RunResult& run, const scenario::Timeline& timeline,
                     std::string_view version);
std::string rerun_page(const Rerun& rerun, const scenario::Timeline& timeline);
/// A table of many runs.
std::string runs_page(std::span<const scenario::RunResult> runs, std::string_view version);
std::string hunt_page(const chaos::HuntResult& hunt);
std::string comparison_page(const chaos::Comparison& comparison, std::string_view version);

}  // namespace faultline::report
