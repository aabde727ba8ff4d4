#include "scenarios/checks/verdict.hpp"

#include <algorithm>
#include <tuple>

#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {
namespace {

constexpr std::string_view expect_no_violation = "--set expect.violates=null";

std::string_view topic_concerned(const Finding& finding) {
  return finding.partition ? std::string_view(finding.partition->topic) : std::string_view();
}

std::string advice_for(const Ruling& ruling) {
  if (!ruling) {
    return "Your settings forbid this, so it is a bug in Faultline. Please report it with the "
           "replay command";
  }
  if (ruling->remedy.empty()) return fmt::format("No setting prevents this: {}", ruling->reason);
  return fmt::format("Your settings allow this: {}. Try {}", ruling->reason, ruling->remedy);
}

Expectation expectation_of(CheckName check, const Expect& expect) {
  if (std::ranges::count(expect.violates, check) > 0) return Expectation::required;
  return std::ranges::count(expect.allow, check) > 0 ? Expectation::allowed : Expectation::none;
}

auto rank_of(const Violation& violation) {
  return std::tuple(violation.expectation != Expectation::none, violation.cause, violation.check);
}

}  // namespace

void Verdict::report(Finding finding) {
  if (!finding.at) finding.at = evidence_.now();
  if (!finding.excuse && finding.check != CheckName::assertion) {
    finding.excuse = evidence_.contract.on_anything();
  }
  const auto alike = std::ranges::find_if(cases_, [&](const Case& known) {
    return known.first.check == finding.check && known.first.clause == finding.clause &&
           topic_concerned(known.first) == topic_concerned(finding) &&
           known.first.excuse == finding.excuse;
  });
  if (alike == cases_.end()) return cases_.push_back({std::move(finding)});
  ++alike->instances;
}

void Verdict::report_unwaivable(Finding finding) {
  if (!finding.at) finding.at = evidence_.now();
  cases_.push_back({.first = std::move(finding), .waivable = false});
}

bool Verdict::follows_from_a_loss(const Finding& finding) const {
  if (finding.role != Role::consequence || !finding.excuse) return false;
  return std::ranges::any_of(cases_, [&](const Case& known) {
    return known.first.role == Role::loss &&
           topic_concerned(known.first) == topic_concerned(finding);
  });
}

Violation Verdict::write_up(const Case& found, const Chronicle& chronicle) const {
  const Finding& finding = found.first;
  Violation violation{.check = finding.check,
                      .clause = std::string(finding.clause),
                      .cause = finding.excuse ? Cause::settings : Cause::bug,
                      .at = *finding.at,
                      .message = finding.message,
                      .story = chronicle.story_of(finding),
                      .advice = advice_for(finding.excuse)};
  if (finding.check == CheckName::application) {
    violation.cause = Cause::application;
    violation.advice = "This comes from your own code: a process, or a check";
  }
  if (found.instances > 1) {
    violation.message += fmt::format(" (and {} more like it)", with_commas(found.instances - 1));
  }
  if (found.waivable) {
    violation.expectation = expectation_of(finding.check, evidence_.scenario.expect);
  }
  // Without this, the run that takes the advice would fail for want of its violation.
  if (violation.expectation == Expectation::required && finding.excuse &&
      !finding.excuse->remedy.empty()) {
    violation.advice += finding.excuse->remedy.starts_with("--set") ? " " : ", with ";
    violation.advice += expect_no_violation;
  }
  return violation;
}

std::vector<Violation> Verdict::violations(const Chronicle& chronicle, bool cut_short) const {
  std::vector<Violation> all;
  const auto add = [&](Violation violation) {
    const auto place = std::ranges::upper_bound(all, rank_of(violation), {}, rank_of);
    all.insert(place, std::move(violation));
  };
  for (const Case& found : cases_) {
    if (!follows_from_a_loss(found.first)) add(write_up(found, chronicle));
  }
  for (const CheckName check : evidence_.scenario.expect.violates) {
    if (cut_short || std::ranges::count(all, check, &Violation::check) > 0) continue;
    add({.check = check,
         .clause = "held",
         .cause = Cause::settings,
         .at = evidence_.now(),
         .message = "it held, but expect.violates says that it must fail",
         .advice = fmt::format("If that is what you were after, take \"{}\" out of "
                               "expect.violates, or add {}",
                               name(check), expect_no_violation)});
  }
  return all;
}

}  // namespace faultline::scenario
