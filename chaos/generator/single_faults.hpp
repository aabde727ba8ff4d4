#pragma once

#include <optional>

#include "chaos/budget.hpp"
#include "chaos/generator/palette.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::chaos {

/// Draws what a fault does and whom it hits. When it strikes is for the caller to say.
class SingleFaults {
 public:
  SingleFaults(const scenario::Scenario& world, const Palette& palette);

  scenario::Moment draw_moment() const;
  scenario::Fault draw_fault(const std::optional<scenario::Moment>& moment) const;
  /// Brief, or about as long as one of the time-outs that decide what a fault leads to.
  Duration draw_length(scenario::FaultKind kind) const;
  /// On every node that runs its point, and mild enough to last a whole run.
  scenario::Fault draw_background_perturbation() const;
  /// A fault on one follower or group member that never heals, and any that sets the scene for it.
  /// They begin within four seconds.
  std::vector<scenario::Fault> draw_lasting_fault() const;

 private:
  scenario::Target draw_target(Tier tier) const;
  std::vector<scenario::Target> draw_far_side(Tier tier) const;
  void draw_values(scenario::Fault& fault, Tier tier) const;
  scenario::Target role(scenario::TargetKind kind) const {
    return {kind, partition_.topic, partition_.partition};
  }

  const scenario::Scenario& world_;
  const Palette& palette_;
  /// Faults add up only if they concern the same partition.
  TopicPartition partition_;
};

}  // namespace faultline::chaos
