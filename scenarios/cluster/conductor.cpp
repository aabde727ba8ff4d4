#include "scenarios/cluster/conductor.hpp"

#include <algorithm>
#include <array>

#include "core/log/gap.hpp"
#include "scenarios/cluster/operations/operator.hpp"
#include "scenarios/cluster/user_code.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/workload/administrator.hpp"

namespace faultline::scenario {
namespace {

constexpr Duration start_up_limit = 5min;
/// How often the cluster is looked at while it starts and settles.
constexpr Duration look_interval = 100ms;

/// The whole batches of `log` that hold `start` or follow it, but for compaction's gaps.
Payload batches_from(Offset start, Payload log) {
  Payload batches;
  std::array<std::uint8_t, wire::batch_header_size> bytes{};
  const wire::BatchHeader header(bytes.data());
  while (log.size() >= bytes.size()) {
    log.peek(bytes);
    if (!header.well_formed() || header.size() > log.size()) break;
    Payload batch = log.take(header.size());
    if (header.end_offset() > start && !log::is_gap(header)) batches.append(std::move(batch));
  }
  return batches;
}

std::string title_of(const Fault& fault) {
  return fmt::format("{} on {}", name(fault.kind), to_string(fault.targets[0]));
}

/// A service that holds a share of something for as long as it runs.
class Counted final : public Service {
 public:
  Counted(std::unique_ptr<Service> service, std::shared_ptr<const void> share)
      : service_(std::move(service)), share_(std::move(share)) {}
  void stop() override { service_->stop(); }

 private:
  std::unique_ptr<Service> service_;
  std::shared_ptr<const void> share_;
};

}  // namespace

Conductor::Conductor(const Stage& stage, Cluster& cluster)
    : stage_(stage),
      scenario_(stage.scenario),
      cluster_(cluster),
      nodes_(lay_out(scenario_)),
      roster_(scenario_.cluster, cluster),
      aim_(scenario_, nodes_, stage.witness,
           [&cluster](NodeIndex node) { return cluster.running(node); }) {}

std::optional<std::string> Conductor::start_up() {
  const Duration deadline = cluster_.now() + start_up_limit +
                            scenario_.cluster.broker.groups.group_initial_rebalance_delay;
  if (stage_.options.spectator) stage_.judge.admit(*stage_.options.spectator);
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
  if (scenario_.admin_every) {
    cluster_.admit([this](Runtime& runtime, std::vector<Endpoint> servers) {
      return start_administrator(runtime, scenario_, std::move(servers));
    });
  }
  if (!scenario_.operations.empty()) carry_out(scenario_);
  for (const Fault& fault : scenario_.faults) schedule(fault);
  for (NodeIndex node = 0; node < nodes_.size(); ++node) plan_restarts(node);
  return std::nullopt;
}

void Conductor::play_until(Duration time) {
  while (elapsed() < time || next_due() <= time) {
    if (elapsed() < next_due()) {
      run_towards(std::min(next_due(), time));
    } else {
      timeline_.extract(timeline_.begin()).mapped()();
    }
  }
}

void Conductor::conclude() {
  if (stage_.on_time_up) stage_.on_time_up();
  settle();
  for (const auto& lift : at_the_end_) lift();
  if (stage_.on_settled) stage_.on_settled();
  hand_over_final_logs();
}

const Conductor::Strike* Conductor::strike_of(const Fault& fault) const {
  const auto found = strikes_.find(&fault);
  return found == strikes_.end() ? nullptr : &found->second;
}

void Conductor::schedule(const Fault& fault) {
  at(fault.at, [this, &fault] { arm(fault); });
}

void Conductor::withdraw(const Fault& fault) {
  strikes_.try_emplace(&fault, Strike{elapsed()});
  if (stage_.lookout.give_up(fault)) miss(fault);
  heal(fault);
}

void Conductor::heal_all() {
  while (!in_force_.empty()) heal(*in_force_.front().fault);
}

void Conductor::carry_out(const Scenario& orders) {
  cluster_.admit([this, &orders](Runtime& runtime, std::vector<Endpoint> servers) {
    return std::make_unique<Counted>(
        start_operator(runtime, orders, std::move(servers), roster_, stage_.judge), operators_);
  });
}

void Conductor::call_time() {
  stage_.judge.duration_changed();
  while (!timeline_.empty()) timeline_.extract(timeline_.begin()).mapped()();
  // A producer learns the duration at its start.
  for (NodeIndex node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node].kind == TargetKind::producer) cluster_.restart(node);
  }
}

void Conductor::at(Duration time, std::function<void()> action) {
  timeline_.emplace(time, std::move(action));
}

void Conductor::run_towards(Duration time) {
  cluster_.run_for(std::min<Duration>(time - elapsed(), 1s));
  limit_records(stage_.witness.records_appended());
  for (const Lookout::Sighting& seen : stage_.lookout.take_sightings()) {
    at(std::min(elapsed() + seen.fault->after, scenario_.duration), [this, seen] {
      const bool too_late = time_is_up() || strikes_.contains(seen.fault);
      too_late ? miss(*seen.fault) : fire(*seen.fault, {seen.subject});
    });
  }
}

void Conductor::arm(const Fault& fault) {
  if (time_is_up() || strikes_.contains(&fault)) return;
  if (!fault.on) return fire(fault, {});
  stage_.lookout.await(fault);
  at(std::min(fault.at + fault.within, scenario_.duration), [this, &fault] {
    if (stage_.lookout.give_up(fault)) miss(fault);
  });
}

void Conductor::miss(const Fault& fault) {
  strikes_.try_emplace(&fault, Strike{elapsed()});
  stage_.judge.fault_applied(fault, {}, {});
  log(fmt::format("{} waited in vain for {}", name(fault.kind), to_string(*fault.on)));
}

void Conductor::fire(const Fault& fault, const NodeSet& subject) {
  const std::string what = title_of(fault);
  // A stream for each fault, so that taking one out of a scenario leaves the others' choices.
  Random random = Random(stage_.seed).stream(fmt::format("{} at {}", what, fault.at.count()));
  Impact impact = aim_.impact_of(fault, random, subject);
  std::erase_if(impact.nodes, [&](NodeIndex node) { return roster_.is_absent(node); });
  const NodeSet named_peers = fault.from.empty() ? NodeSet() : impact.peers;
  Strike& strike = strikes_[&fault];
  strike = {elapsed(), impact.nodes, names(impact.nodes, fault.targets), !is_instant(fault.kind)};
  const FaultId id =
      stage_.judge.fault_applied(fault, strike.names, names(named_peers, fault.from));
  log(what + (impact.nodes.empty() ? " hits nothing" : " begins"));
  if (impact.nodes.empty()) return;

  auto undo = cluster_.apply(fault, impact.nodes, impact.peers, [this, id, &fault](NodeIndex node) {
    for (const std::string& name : names({node}, fault.targets)) {
      std::erase(strikes_[&fault].names, name);
      stage_.judge.fault_missed(id, name);
    }
  });
  if (fault.lasts == forever && acts_on_replies(fault.kind)) return at_the_end_.push_back(undo);
  if (fault.lasts == forever || is_instant(fault.kind)) return;
  in_force_.push_back({&fault, id, std::move(undo)});
  at(std::min(elapsed() + fault.lasts, scenario_.duration), [this, &fault] { heal(fault); });
}

void Conductor::heal(const Fault& fault) {
  const auto found = std::ranges::find(in_force_, &fault, &InForce::fault);
  if (found == in_force_.end()) return;
  const InForce healing = std::move(*found);
  in_force_.erase(found);
  strikes_[&fault].in_force = false;
  log(title_of(fault) + " heals");
  stage_.judge.fault_healed(healing.id);
  healing.heal();
}

void Conductor::plan_restarts(NodeIndex node) {
  const NodeSpec& client = nodes_[node];
  if (client.kind == TargetKind::producer) {
    const ProducerSpec& producer = *scenario_.find_producer(client.owner);
    if (const auto every = producer.restart_every) {
      plan_restart(node, producer.start + *every, *every, producer.stop);
    }
  } else if (client.kind == TargetKind::consumer || client.kind == TargetKind::pipeline) {
    const GroupSpec& group = *scenario_.find_group(client.owner);
    if (const auto every = group.restart_every) {
      plan_restart(node, group.start + *every / group.consumers * client.number, *every, forever);
    }
  }
}

void Conductor::plan_restart(NodeIndex node, Duration time, Duration every, Duration until) {
  if (time >= std::min(until, scenario_.duration)) return;
  at(time, [this, node, time, every, until] {
    if (time_is_up()) return;
    cluster_.restart(node);
    plan_restart(node, time + every, every, until);
  });
}

void Conductor::settle() {
  log("settling");
  const Duration end = scenario_.duration + scenario_.settle;
  const UserCode* code = stage_.options.user_code;
  Duration last_unsettled = elapsed();
  while (elapsed() < std::min(end, last_unsettled + lasting_calm)) {
    run_towards(std::min(end, elapsed() + look_interval));
    if (!cluster_.at_rest() || !stage_.judge.drained() ||
        (code != nullptr && !code->drained(stage_)))
      last_unsettled = elapsed();
  }
}

void Conductor::hand_over_final_logs() {
  const Witness& witness = stage_.witness;
  for (PartitionIndex index = 0; index < witness.catalog().partition_count(); ++index) {
    const BrokerId leader = witness.state().partition(index).leader;
    if (!leader.valid() || !cluster_.running(index_of(leader))) continue;
    const TopicPartition& partition = witness.catalog().name(index);
    const Offset start = witness.log_start(leader, partition);
    const Payload batches = batches_from(start, cluster_.read_log(leader, partition));
    stage_.judge.final_log(partition, start, batches);
    if (UserCode* code = stage_.options.user_code) code->final_log(partition, start, batches);
  }
}

std::vector<std::string> Conductor::names(const NodeSet& nodes,
                                          const std::vector<Target>& targets) const {
  std::vector<std::string> found;
  for (const NodeIndex node : nodes) {
    if (nodes_[node].kind != TargetKind::outside || names_all_outside(targets)) {
      found.push_back(nodes_[node].name);
      continue;
    }
    for (const Target& target : targets) {
      const std::string name = to_string(target);
      if (target.kind == TargetKind::client && std::ranges::count(found, name) == 0) {
        found.push_back(name);
      }
    }
  }
  return found;
}

void Conductor::log(std::string_view text) const {
  const RunOptions& options = stage_.options;
  if (!options.logs(harness_name) || options.log_level > LogLevel::info) return;
  options.log({cluster_.now(), harness_name, LogLevel::info, text});
}

void limit_records(std::int64_t records) {
  if (records <= limits::records) return;
  throw LimitExceeded(fmt::format(
      "the run went over the limit of {} records; lower the rate, the count or the duration",
      limits::records));
}

std::optional<std::string> conduct(const Stage& stage, Cluster& cluster) {
  Conductor conductor(stage, cluster);
  if (auto awaited = conductor.start_up()) return awaited;
  conductor.play_until(stage.scenario.duration);
  conductor.conclude();
  return std::nullopt;
}

}  // namespace faultline::scenario
