#include "scenarios/checks/result.hpp"

#include <algorithm>

namespace faultline::scenario {

bool RunResult::passed() const {
  return std::ranges::none_of(violations, [](const Violation& violation) {
    return violation.expectation == Expectation::none;
  });
}

std::string_view name(Cause cause) {
  if (cause == Cause::application) return "application";
  return cause == Cause::bug ? "bug" : "settings";
}

std::string_view name(Resource resource) {
  switch (resource) {
    case Resource::cpu: return "cpu";
    case Resource::cores: return "cores";
    case Resource::disk: return "disk";
    case Resource::network_out: return "network-out";
    case Resource::network_in: return "network-in";
  }
  return {};
}

}  // namespace faultline::scenario
