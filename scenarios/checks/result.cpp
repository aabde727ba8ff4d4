#include "scenarios/checks/result.hpp"

#include <algorithm>

namespace faultline::scenario {

bool RunResult::passed() const {
  return std::ranges::none_of(violations, [](const Violation& violation) {
    return violation.expectation == Expectation::none;
  });
}

std::string_view name(Cause cause) { return cause == Cause::bug ? "bug" : "settings"; }

}  // namespace faultline::scenario
