#include "chaos/hunt/side_effects.hpp"

#include <algorithm>
#include <utility>

#include "chaos/hunt/result.hpp"
#include "chaos/hunt/shrink.hpp"

namespace faultline::chaos {
namespace {

using scenario::Violation;

std::vector<Violation> lawful_failures(const scenario::RunResult& run) {
  std::vector<Violation> lawful = run.violations;
  std::erase_if(lawful, [](const Violation& each) {
    return each.cause != scenario::Cause::settings ||
           each.expectation != scenario::Expectation::none;
  });
  return lawful;
}

bool has_one_like(const std::vector<Violation>& violations, const Violation& wanted) {
  return std::ranges::any_of(violations,
                             [&](const Violation& each) { return alike(each, wanted); });
}

}  // namespace

SideEffects::SideEffects(Violation finding, const scenario::RunResult& run)
    : finding_(std::move(finding)), known_(lawful_failures(run)) {}

bool SideEffects::admit(const scenario::RunResult& run) {
  const std::vector<Violation> lawful = lawful_failures(run);
  // No `allow` lets a run pass in which nothing was acknowledged.
  const bool may_miss_figures = run.totals.records.acked > 0;
  for (const Violation& violation : lawful) {
    const bool is_figure = latitude_for(violation) == Latitude::faults;
    if (!has_one_like(known_, violation) && !(is_figure && may_miss_figures)) return false;
  }
  // The finding's own check cannot be allowed, so what it has been rid of must not come back.
  std::erase_if(known_, [&](const Violation& each) {
    return each.check == finding_.check && !has_one_like(lawful, each);
  });
  return true;
}

void SideEffects::excuse(const scenario::RunResult& run,
                         std::vector<scenario::CheckName>& allowed) const {
  for (const Violation& violation : lawful_failures(run)) {
    const scenario::CheckName check = violation.check;
    if (check == finding_.check || std::ranges::count(allowed, check) > 0) continue;
    const bool came_with_it = std::ranges::count(known_, check, &Violation::check) > 0;
    if (finding_.cause == scenario::Cause::bug || !came_with_it) allowed.push_back(check);
  }
}

}  // namespace faultline::chaos
