#pragma once

#include <vector>

#include "scenarios/model/scenario.hpp"

namespace faultline::chaos {

enum class Tier : std::uint8_t { brokers, zookeepers, clients };

/// The tier that a target with one node belongs to.
Tier tier_of(const scenario::Target& target);

/// The tier whose nodes run a perturbation point.
Tier tier_that_runs(std::string_view point);
std::vector<std::string_view> points_of(Tier tier);

/// `target` as targets that each name one node: "brokers" is "broker-1", "broker-2" and so on.
std::vector<scenario::Target> single_targets(const scenario::Target& target,
                                             const scenario::Scenario& scenario);

/// Keeps count of the servers that are under a fault. Which node a role such as `controller` will
/// name is not known yet, so it counts as one that no other fault hits.
class Budget {
 public:
  explicit Budget(std::int32_t max_down) : max_down_(max_down) {}

  /// `target` names one node.
  void spend(const scenario::Target& target, Duration from, Duration to);
  /// Whether a fault over that time would find its node unharmed, and stay within `max_down`.
  bool allows(const scenario::Target& target, Duration from, Duration to) const;
  /// Forgets the faults that are over by `time`.
  void advance_to(Duration time);

 private:
  struct Outage {
    scenario::Target target;
    Duration from;
    Duration to;
  };

  std::int32_t max_down_;
  std::vector<Outage> outages_;
};

}  // namespace faultline::chaos
