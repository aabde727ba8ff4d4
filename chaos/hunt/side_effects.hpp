#pragma once

#include <vector>

#include "scenarios/checks/result.hpp"

namespace faultline::chaos {

/// The violations beside a finding whose cause is `settings`. They would keep its repro failing
/// once the finding has been put right, so shrinking adds none and the repro allows the rest.
class SideEffects {
 public:
  /// `run` is the one that showed `finding`.
  SideEffects(scenario::Violation finding, const scenario::RunResult& run);

  /// Whether a smaller scenario, which ran as `run`, may take the place of the latest that did.
  /// It may miss `expect` figures, or no load could ever be lightened.
  bool admit(const scenario::RunResult& run);

  /// Adds those of the repro's `run` to `allowed`, but never the finding's own check. If the
  /// finding is a weakness of the user's settings, what failed along with it stays a failure.
  void excuse(const scenario::RunResult& run, std::vector<scenario::CheckName>& allowed) const;

 private:
  scenario::Violation finding_;
  std::vector<scenario::Violation> known_;
};

}  // namespace faultline::chaos
