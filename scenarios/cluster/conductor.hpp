#pragma once

#include <map>

#include "scenarios/cluster/aim.hpp"
#include "scenarios/cluster/conduct.hpp"
#include "scenarios/cluster/roster.hpp"

namespace faultline::scenario {

/// What conduct() does, a step at a time, for a run that somebody steers. Times count from time 0.
class Conductor {
 public:
  /// A node that has just returned has yet to upset anything, so one calm moment proves little.
  static constexpr Duration lasting_calm = 1s;

  /// What has become of a fault.
  struct Strike {
    Duration at{};
    NodeSet nodes;
    /// Those that it found something to act on at. Empty if it hit nothing, or never struck.
    std::vector<std::string> names;
    bool in_force = false;
  };

  Conductor(const Stage& stage, Cluster& cluster);

  /// If time 0 never comes, it returns what start-up was waiting for.
  std::optional<std::string> start_up();
  /// Does all that is due up to `time`, which is not past the scenario's duration.
  void play_until(Duration time);
  /// Lets the cluster settle, and hands the final logs to the judge.
  void conclude();

  Duration elapsed() const { return cluster_.now() - time_zero_; }
  /// When it next has something to do of its own, or `forever`.
  Duration next_due() const { return timeline_.empty() ? forever : timeline_.begin()->first; }
  const Roster& roster() const { return roster_; }
  /// Null while it waits for its time or its moment.
  const Strike* strike_of(const Fault& fault) const;
  /// Whether an operation is under way, or has yet to begin.
  bool operating() const { return operators_.use_count() > 1; }

  /// `fault` has to outlive the conductor.
  void schedule(const Fault& fault);
  /// Heals a fault ahead of its time, or keeps it from striking.
  void withdraw(const Fault& fault);
  /// Heals every fault in force that does not last for ever.
  void heal_all();
  /// Starts on the operations of `orders`, which describes the cluster as it is now and has to
  /// outlive it.
  void carry_out(const Scenario& orders);
  /// The scenario's duration has been brought forward to now: faults heal, and producers stop.
  void call_time();

 private:
  struct InForce {
    const Fault* fault;
    FaultId id;
    std::function<void()> heal;
  };

  void at(Duration time, std::function<void()> action);
  bool time_is_up() const { return elapsed() >= scenario_.duration; }
  /// Stops short after a second, or at a moment that a fault was waiting for.
  void run_towards(Duration time);
  void arm(const Fault& fault);
  void miss(const Fault& fault);
  void fire(const Fault& fault, const NodeSet& subject);
  void heal(const Fault& fault);
  void plan_restarts(NodeIndex node);
  void plan_restart(NodeIndex node, Duration time, Duration every, Duration until);
  void settle();
  void hand_over_final_logs();
  /// `targets` are those that `nodes` come from.
  std::vector<std::string> names(const NodeSet& nodes, const std::vector<Target>& targets) const;
  void log(std::string_view text) const;

  const Stage& stage_;
  const Scenario& scenario_;
  Cluster& cluster_;
  std::vector<NodeSpec> nodes_;
  Roster roster_;
  Aim aim_;
  Duration time_zero_{};
  /// Actions of one time keep the order they were added in.
  std::multimap<Duration, std::function<void()>> timeline_;
  /// Those that can heal, the oldest first.
  std::vector<InForce> in_force_;
  /// These lift the faults on replies that last for ever, which shows whether they ever struck.
  std::vector<std::function<void()>> at_the_end_;
  /// Only ever looked up.
  std::map<const Fault*, Strike> strikes_;
  /// Each operator holds a share while it works.
  std::shared_ptr<const void> operators_ = std::make_shared<char>();
};

}  // namespace faultline::scenario
