#pragma once

#include <cstdint>
#include <vector>

#include "scenarios/model/scenario.hpp"

namespace faultline::chaos {

/// Gives variants the same faults on a seed. What plan_faults draws depends on how many servers and
/// replicas there are and on the session time-out, so here it draws for a cluster that stands for
/// all of them. Variants that ask for different faults outright fall into separate families.
class SharedFaults {
 public:
  void add(const scenario::Scenario& variant);

  std::size_t families() const { return stand_ins_.size(); }

  /// `variant`, which has been added, with explicit faults. If `run` would draw others for it, its
  /// overrides spell these out, so that its replay command holds.
  scenario::Scenario planned(const scenario::Scenario& variant, std::uint64_t seed) const;

 private:
  std::vector<scenario::Scenario> stand_ins_;
};

}  // namespace faultline::chaos
