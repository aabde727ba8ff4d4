#include "scenarios/cluster/conduct.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/wire/record_batch.hpp"
#include "scenarios/cluster/aim.hpp"
#include "scenarios/model/limits.hpp"

namespace faultline::scenario {
namespace {

constexpr Duration start_up_limit = 5min;
/// How often the cluster is looked at while it starts and settles.
constexpr Duration look_interval = 100ms;
/// A node that has just returned has yet to upset anything, so one calm moment proves little.
constexpr Duration lasting_calm = 1s;

/// The whole batches of `log` that hold `start` or follow it.
Payload batches_from(Offset start, Payload log) {
  Payload batches;
  std::array<std::uint8_t, wire::batch_header_size> bytes{};
  const wire::BatchHeader header(bytes.data());
  while (log.size() >= bytes.size()) {
    log.peek(bytes);
    if (!header.well_formed() || header.size() > log.size()) break;
    Payload batch = log.take(header.size());
    if (header.end_offset() > start) batches.append(std::move(batch));
  }
  return batches;
}

class Conductor {
 public:
  Conductor(const Stage& stage, Cluster& cluster)
      : stage_(stage),
        scenario_(stage.scenario),
        cluster_(cluster),
        nodes_(lay_out(scenario_)),
        aim_(scenario_, nodes_, stage.witness,
             [&cluster](NodeIndex node) { return cluster.running(node); }) {}

  std::optional<std::string> start_up() {
    const Duration deadline = cluster_.now() + start_up_limit +
                              scenario_.cluster.broker.groups.group_initial_rebalance_delay;
    cluster_.start();
    while (auto awaited = cluster_.awaited()) {
      if (cluster_.now() >= deadline) return awaited;
      cluster_.run_for(look_interval);
    }
    time_zero_ = cluster_.now();
    log("time 0");
    stage_.judge.time_zero();
    if (stage_.on_time_zero) stage_.on_time_zero();
    cluster_.go();
    return std::nullopt;
  }

  void play() {
    for (const Fault& fault : scenario_.faults) at(fault.at, [this, &fault] { arm(fault); });
    for (NodeIndex node = 0; node < nodes_.size(); ++node) plan_restarts(node);
    while (!timeline_.empty() || elapsed() < scenario_.duration) {
      const Duration next = timeline_.empty() ? scenario_.duration : timeline_.begin()->first;
      if (elapsed() < next) {
        run_towards(next);
      } else {
        timeline_.extract(timeline_.begin()).mapped()();
      }
    }
  }

  void settle() {
    log("settling");
    const Duration end = scenario_.duration + scenario_.settle;
    Duration last_unsettled = elapsed();
    while (elapsed() < std::min(end, last_unsettled + lasting_calm)) {
      run_towards(std::min(end, elapsed() + look_interval));
      if (!cluster_.at_rest() || !stage_.judge.drained()) last_unsettled = elapsed();
    }
  }

  void hand_over_final_logs() {
    const Witness& witness = stage_.witness;
    for (PartitionIndex index = 0; index < witness.catalog().partition_count(); ++index) {
      const BrokerId leader = witness.state().partition(index).leader;
      if (!leader.valid() || !cluster_.running(index_of(leader))) continue;
      const TopicPartition& partition = witness.catalog().name(index);
      const Offset start = witness.log_start(leader, partition);
      const Payload batches = batches_from(start, cluster_.read_log(leader, partition));
      stage_.judge.final_log(partition, start, batches);
    }
  }

 private:
  Duration elapsed() const { return cluster_.now() - time_zero_; }
  void at(Duration time, std::function<void()> action) {
    timeline_.emplace(time, std::move(action));
  }

  /// Stops short after a second, or at a moment that a fault was waiting for.
  void run_towards(Duration time) {
    cluster_.run_for(std::min<Duration>(time - elapsed(), 1s));
    if (stage_.witness.records_appended() > limits::records) {
      throw LimitExceeded(fmt::format(
          "the run went over the limit of {} records; lower the rate, the count or the duration",
          limits::records));
    }
    for (const Lookout::Sighting& seen : stage_.lookout.take_sightings()) {
      at(std::min(elapsed() + seen.fault->after, scenario_.duration), [this, seen] {
        elapsed() < scenario_.duration ? fire(*seen.fault, {seen.subject}) : miss(*seen.fault);
      });
    }
  }

  void arm(const Fault& fault) {
    if (!fault.on) return fire(fault, {});
    stage_.lookout.await(fault);
    at(std::min(fault.at + fault.within, scenario_.duration), [this, &fault] {
      if (stage_.lookout.give_up(fault)) miss(fault);
    });
  }

  void miss(const Fault& fault) {
    stage_.judge.fault_applied(fault, {}, {});
    log(fmt::format("{} waited in vain for {}", name(fault.kind), to_string(*fault.on)));
  }

  void plan_restarts(NodeIndex node) {
    const NodeSpec& client = nodes_[node];
    if (client.kind == TargetKind::producer) {
      const ProducerSpec& producer = *scenario_.find_producer(client.owner);
      if (const auto every = producer.restart_every) {
        plan_restart(node, producer.start + *every, *every, producer.stop);
      }
    } else if (client.kind == TargetKind::consumer) {
      const GroupSpec& group = *scenario_.find_group(client.owner);
      if (const auto every = group.restart_every) {
        plan_restart(node, group.start + *every / group.consumers * client.number, *every, forever);
      }
    }
  }

  void plan_restart(NodeIndex node, Duration time, Duration every, Duration until) {
    if (time >= std::min(until, scenario_.duration)) return;
    at(time, [this, node, time, every, until] {
      cluster_.restart(node);
      plan_restart(node, time + every, every, until);
    });
  }

  void fire(const Fault& fault, const NodeSet& subject) {
    const std::string what = fmt::format("{} on {}", name(fault.kind), to_string(fault.targets[0]));
    // A stream for each fault, so that taking one out of a scenario leaves the others' choices.
    Random random = Random(stage_.seed).stream(fmt::format("{} at {}", what, fault.at.count()));
    const Impact impact = aim_.impact_of(fault, random, subject);
    const NodeSet named_peers = fault.from.empty() ? NodeSet() : impact.peers;
    const FaultId id = stage_.judge.fault_applied(fault, names(impact.nodes), names(named_peers));
    log(what + (impact.nodes.empty() ? " hits nothing" : " begins"));
    if (impact.nodes.empty()) return;

    auto heal = cluster_.apply(fault, impact.nodes, impact.peers, [this, id](NodeIndex node) {
      stage_.judge.fault_missed(id, nodes_[node].name);
    });
    if (fault.lasts == forever || is_instant(fault.kind)) return;
    at(std::min(elapsed() + fault.lasts, scenario_.duration), [this, id, what, heal] {
      log(what + " heals");
      stage_.judge.fault_healed(id);
      heal();
    });
  }

  std::vector<std::string> names(const NodeSet& nodes) const {
    std::vector<std::string> found;
    for (const NodeIndex node : nodes) found.push_back(nodes_[node].name);
    return found;
  }

  void log(std::string_view text) const {
    const RunOptions& options = stage_.options;
    if (!options.logs(harness_name) || options.log_level > LogLevel::info) return;
    options.log({cluster_.now(), harness_name, LogLevel::info, text});
  }

  const Stage& stage_;
  const Scenario& scenario_;
  Cluster& cluster_;
  std::vector<NodeSpec> nodes_;
  Aim aim_;
  Duration time_zero_{};
  /// By time since time 0. Actions of one time keep the order they were added in.
  std::multimap<Duration, std::function<void()>> timeline_;
};

}  // namespace

std::optional<std::string> conduct(const Stage& stage, Cluster& cluster) {
  Conductor conductor(stage, cluster);
  if (auto awaited = conductor.start_up()) return awaited;
  conductor.play();
  conductor.settle();
  conductor.hand_over_final_logs();
  return std::nullopt;
}

}  // namespace faultline::scenario
