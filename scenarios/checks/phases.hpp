#pragma once

#include <map>
#include <set>
#include <string>

#include "scenarios/checks/evidence.hpp"
#include "scenarios/checks/histogram.hpp"
#include "scenarios/checks/judge.hpp"

namespace faultline::scenario {

/// Tells a run's steady state from the time that it spends under faults, and measures each.
///
/// Trouble begins when a fault strikes or an operation begins. It ends a second after its last
/// sign: a fault or operation in progress, a partition without a leader or a full ISR, a rebalance,
/// or a record that was due in the trouble and took far longer than any in steady state. A sign
/// can come after a lull, so what is measured in a calm is held back until the calm has proved
/// true.
///
/// A record's latency is under faults if any of its wait is.
class Phases {
 public:
  explicit Phases(const Evidence& evidence) : evidence_(evidence) {}

  /// Only one that hit something.
  void fault_applied(FaultId fault);
  void fault_healed(FaultId fault);
  void operation_began();
  void operation_ended();
  /// `evidence` has heard of the event.
  void observe(const Event& event);

  // Each `wait` runs from when a record was due until now.

  void acknowledged(Period wait, std::int64_t bytes);
  void failed(Period wait);
  void delivered(Period wait);

  /// Fills in `steady`, `under_faults` and `rebalances`.
  void finish(RunResult& result);

 private:
  struct Gauges {
    Throughput throughput;
    Histogram ack_latency;
    Histogram end_to_end;

    /// Leaves `other` empty.
    void take(Gauges& other);
    PhaseFigures summary() const;
  };

  void partition_changed(const TopicPartition& name);
  void rebalance_ended(const std::string& group);
  /// Whether a record has waited so long that the trouble it was due in cannot have been over.
  bool is_straggler(Period wait, const Histogram& usual) const;
  bool has_open_straggler();
  /// The calm, if there was one, was only a lull.
  void relapse(Duration calm_again);
  void end_calm(Duration at);
  void look_for_calm();

  const Evidence& evidence_;
  Gauges steady_;
  Gauges under_faults_;
  /// What was measured since `calm_from_`.
  Gauges calm_;
  /// It is `forever` while the trouble goes on.
  Duration calm_from_{};

  std::set<FaultId> faults_in_force_;
  std::int32_t operations_in_progress_ = 0;
  std::set<PartitionIndex> ailing_;
  /// By group: when its rebalance began.
  std::map<std::string, Duration> rebalancing_;
  Rebalances rebalances_;
  /// No record before this one waits for an answer.
  RecordId oldest_open_{0};
};

}  // namespace faultline::scenario
