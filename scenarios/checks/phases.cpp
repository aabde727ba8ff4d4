#include "scenarios/checks/phases.hpp"

#include <algorithm>
#include <utility>

namespace faultline::scenario {
namespace {

/// A node that has just returned has yet to upset anything.
constexpr Duration aftermath = 1s;
/// Below this, twice the longest wait so far is within what chance brings.
constexpr Duration shortest_straggle = 100ms;
/// For trouble that began before any record was through.
constexpr Duration straggle_without_precedent = 1s;

}  // namespace

void Phases::fault_applied(FaultId fault) {
  end_calm(evidence_.now());
  const InjectedFault& injected = evidence_.faults[fault.value];
  // One on a number of replies is spent long before it heals.
  if (injected.period.to == forever && !injected.fault.count) faults_in_force_.insert(fault);
  look_for_calm();
}

void Phases::fault_healed(FaultId fault) {
  faults_in_force_.erase(fault);
  look_for_calm();
}

void Phases::operation_began() {
  end_calm(evidence_.now());
  ++operations_in_progress_;
}

void Phases::operation_ended() {
  --operations_in_progress_;
  std::erase_if(ailing_, [&](PartitionIndex index) { return evidence_.agenda.of(index).doomed; });
  look_for_calm();
}

void Phases::observe(const Event& event) {
  event.match([&](const event::PartitionChanged& change) { partition_changed(change.partition); },
              [&](const event::RebalanceStarted& start) {
                if (!evidence_.time_zero || !evidence_.scenario.find_group(start.group)) return;
                rebalancing_.try_emplace(start.group, evidence_.now());
                if (evidence_.now() < calm_from_) relapse(forever);
              },
              [&](const event::GenerationSettled& settled) { rebalance_ended(settled.group); });
}

void Phases::partition_changed(const TopicPartition& name) {
  const auto index = evidence_.catalog.find(name);
  if (!index) return;
  const PartitionView& view = evidence_.cluster.partition(*index);
  const bool whole = view.leader.valid() && view.isr.size() >= view.replicas.size();
  if (whole || evidence_.agenda.of(*index).doomed) {
    ailing_.erase(*index);
    return look_for_calm();
  }
  ailing_.insert(*index);
  // The controller can learn of a fault long after it has healed.
  if (calm_from_ > Duration::zero()) relapse(forever);
}

void Phases::rebalance_ended(const std::string& group) {
  const auto began = rebalancing_.extract(group);
  if (began.empty()) return;
  const Duration length = evidence_.now() - began.mapped();
  ++rebalances_.count;
  rebalances_.total += length;
  rebalances_.longest = std::max(rebalances_.longest, length);
  look_for_calm();
}

void Phases::acknowledged(Period wait, std::int64_t bytes) {
  if (is_straggler(wait, steady_.ack_latency)) relapse(wait.to + aftermath);
  (wait.from < calm_from_ ? under_faults_ : calm_).ack_latency.add(wait.length());
  if (wait.to > evidence_.scenario.duration) return;
  Throughput& throughput = (wait.to < calm_from_ ? under_faults_ : calm_).throughput;
  ++throughput.records;
  throughput.bytes += bytes;
}

void Phases::failed(Period wait) {
  if (is_straggler(wait, steady_.ack_latency)) relapse(wait.to + aftermath);
}

void Phases::delivered(Period wait) {
  if (is_straggler(wait, steady_.end_to_end)) relapse(wait.to + aftermath);
  (wait.from < calm_from_ ? under_faults_ : calm_).end_to_end.add(wait.length());
}

bool Phases::is_straggler(Period wait, const Histogram& usual) const {
  if (wait.from >= calm_from_) return false;
  return wait.length() > (usual.count() > 0 ? std::max(shortest_straggle, 2 * usual.max())
                                            : straggle_without_precedent);
}

bool Phases::has_open_straggler() {
  const Ledger& ledger = evidence_.ledger;
  for (; ledger.knows(oldest_open_); oldest_open_ = oldest_open_.next()) {
    const SentRecord& record = ledger.record(oldest_open_);
    if (record.outcome == Outcome::open && ledger.producer_of(oldest_open_).alive) {
      return is_straggler({record.due, evidence_.now()}, steady_.ack_latency);
    }
  }
  return false;
}

void Phases::relapse(Duration calm_again) {
  if (calm_from_ == forever) return;
  under_faults_.take(calm_);
  calm_from_ = calm_again;
}

void Phases::end_calm(Duration at) {
  if (has_open_straggler()) relapse(forever);
  calm_.throughput.period = Period{calm_from_, at}.overlap({0s, evidence_.scenario.duration});
  steady_.take(calm_);
  calm_from_ = forever;
}

void Phases::look_for_calm() {
  const bool troubled = !faults_in_force_.empty() || operations_in_progress_ > 0 ||
                        !ailing_.empty() || !rebalancing_.empty();
  if (calm_from_ == forever && !troubled) calm_from_ = evidence_.now() + aftermath;
}

void Phases::finish(RunResult& result) {
  const Duration duration = evidence_.scenario.duration;
  end_calm(duration);
  while (!rebalancing_.empty()) rebalance_ended(rebalancing_.begin()->first);
  under_faults_.throughput.period = duration - steady_.throughput.period;
  result.steady = steady_.summary();
  result.under_faults = under_faults_.summary();
  result.rebalances = rebalances_;
}

void Phases::Gauges::take(Gauges& other) {
  const Gauges taken = std::exchange(other, {});
  throughput.records += taken.throughput.records;
  throughput.bytes += taken.throughput.bytes;
  throughput.period += taken.throughput.period;
  ack_latency.add(taken.ack_latency);
  end_to_end.add(taken.end_to_end);
}

PhaseFigures Phases::Gauges::summary() const {
  return {throughput, ack_latency.count(), end_to_end.count(), ack_latency.summary(),
          end_to_end.summary()};
}

}  // namespace faultline::scenario
