#pragma once

#include <vector>

#include "scenarios/checks/chronicle.hpp"
#include "scenarios/checks/evidence.hpp"

namespace faultline::scenario {

/// Collects findings, and turns them into the violations that a person reads.
class Verdict final : public Findings {
 public:
  explicit Verdict(const Evidence& evidence) : evidence_(evidence) {}

  void report(Finding finding) override;
  /// For a finding that fails the run whatever the scenario's `expect` says.
  void report_unwaivable(Finding finding);

  /// Those that fail the run come first, and bugs first among them. Each check under
  /// `expect.violates` that held adds one, unless the run was cut short.
  std::vector<Violation> violations(const Chronicle& chronicle, bool cut_short) const;

 private:
  struct Case {
    Finding first;
    std::int64_t instances = 1;
    bool waivable = true;
  };

  bool follows_from_a_loss(const Finding& finding) const;
  Violation write_up(const Case& found, const Chronicle& chronicle) const;

  const Evidence& evidence_;
  std::vector<Case> cases_;
};

}  // namespace faultline::scenario
