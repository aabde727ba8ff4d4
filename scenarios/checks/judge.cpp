#include "scenarios/checks/judge.hpp"

#include <set>
#include <utility>

#include "scenarios/checks/checks.hpp"
#include "scenarios/checks/chronicle.hpp"
#include "scenarios/checks/coordination.hpp"
#include "scenarios/checks/diagnosis.hpp"
#include "scenarios/checks/final_log.hpp"
#include "scenarios/checks/guest_traffic.hpp"
#include "scenarios/checks/liveness.hpp"
#include "scenarios/checks/patience.hpp"
#include "scenarios/checks/recorder.hpp"
#include "scenarios/checks/spectator.hpp"
#include "scenarios/checks/verdict.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {

struct Judge::Parts {
  Parts(const Scenario& scenario, std::function<Duration()> now, HistorySink* sink, Vantage vantage)
      : evidence(scenario, std::move(now)), recorder(evidence, meter, checks, verdict, sink) {
    // Every check is listed here. They finish in this order.
    checks.push_back(check_durability(evidence, hindsight, verdict, meter));
    checks.push_back(check_ordering(evidence, hindsight, verdict));
    checks.push_back(check_duplicates(evidence, verdict, meter));
    checks.push_back(check_resends(evidence, guests.writes(), verdict, meter));
    checks.push_back(check_integrity(evidence, verdict));
    if (vantage == Vantage::everywhere) checks.push_back(check_replicas(evidence, verdict));
    checks.push_back(check_consumer_groups(evidence, hindsight, verdict));
    checks.push_back(check_commits(evidence, verdict));
    checks.push_back(check_transactions(evidence, hindsight, verdict));
    checks.push_back(check_pipelines(evidence, hindsight, verdict, meter));
    if (vantage == Vantage::everywhere) {
      checks.push_back(
          std::make_unique<CoordinationCheck>(evidence.contract.on_anything(), verdict));
    }
    checks.push_back(check_figures(evidence, verdict, meter));
  }

  void cut_short_by(Finding finding) {
    cut_short = true;
    verdict.report(std::move(finding));
  }
  void grow() {
    evidence.grow();
    meter.grow();
    for (const auto& check : checks) check->grow();
  }

  void judge_the_end();
  void demand_an_acknowledgement();
  void warn_of_unchecked_records();
  void warn_of_hidden_damage();

  Evidence evidence;
  Hindsight hindsight{evidence};
  Chronicle chronicle{evidence};
  Verdict verdict{evidence};
  Meter meter{evidence};
  Checks checks;
  Liveness liveness{evidence, verdict};
  Recorder recorder;
  GuestTraffic guests{evidence, recorder, verdict, [this] { grow(); }};
  /// In step with the result's.
  std::vector<const Operation*> operations;
  /// A finding only refers to its clause, and the user's checks have names that are no literals.
  std::set<std::string> user_clauses;
  /// Why a node last gave up.
  std::string last_halt;
  bool cut_short = false;
  RunResult result;
};

Judge::Judge(const Scenario& scenario, std::uint64_t seed, std::function<Duration()> now,
             HistorySink* sink, Vantage vantage)
    : parts_(std::make_unique<Parts>(scenario, std::move(now), sink, vantage)) {
  parts_->result = {.scenario = scenario.name,
                    .source = scenario.source,
                    .overrides = scenario.overrides,
                    .seed = seed,
                    .behaves_like = std::string(name(scenario.cluster.broker.behaves_like))};
}

Judge::~Judge() = default;

void Judge::admit(Spectator& spectator) {
  parts_->evidence.spectator = &spectator;
  spectator.begin(parts_->evidence);
}

History& Judge::history() { return parts_->recorder; }

Guests& Judge::guests() { return parts_->guests; }

void Judge::time_zero() { parts_->evidence.time_zero = parts_->evidence.clock(); }

Duration Judge::now() const { return parts_->evidence.now(); }

void Judge::observe(const Event& event) {
  Evidence& evidence = parts_->evidence;
  if (evidence.scenario.has_guests() && !parts_->guests.screen(event)) return;
  const Duration now = evidence.now();
  // The first three compare the event with the state before it.
  if (evidence.spectator) evidence.spectator->observe(event);
  parts_->chronicle.observe(event);
  evidence.contract.observe(event, now);
  evidence.cluster.observe(event);
  evidence.replicas.observe(event, now);
  parts_->meter.phases().observe(event);
  for (const auto& check : parts_->checks) check->observe(event);
}

FaultId Judge::fault_applied(const Fault& fault, const std::vector<std::string>& nodes,
                             const std::vector<std::string>& peers) {
  Evidence& evidence = parts_->evidence;
  const FaultId id(static_cast<std::int32_t>(evidence.faults.size()));
  const Duration now = evidence.now();
  evidence.faults.push_back({fault, nodes, {now, is_instant(fault.kind) ? now : forever}, peers});
  const std::string kind(name(fault.kind));
  if (nodes.empty()) {
    std::vector<std::string> targets;
    for (const Target& target : fault.targets) targets.push_back(to_string(target));
    parts_->result.faults_that_hit_nothing.push_back({now, kind, list_of(targets)});
    return id;
  }
  parts_->chronicle.fault_applied(id, fault, nodes, peers);
  parts_->meter.phases().fault_applied(id);
  for (const std::string& node : nodes) {
    parts_->result.faults.push_back({now, kind, node});
    evidence.contract.fault_applied(fault, node);
    evidence.cluster.fault_applied(fault, node);
  }
  return id;
}

void Judge::fault_missed(FaultId fault, const std::string& node) {
  InjectedFault& injected = parts_->evidence.faults[fault.value];
  std::erase(injected.nodes, node);
  parts_->chronicle.fault_narrowed(fault, injected.fault, injected.nodes);

  RunResult& result = parts_->result;
  const AppliedFault miss{injected.period.from, std::string(name(injected.fault.kind)), node};
  result.faults.erase(std::ranges::find(result.faults, miss));
  auto& misses = result.faults_that_hit_nothing;
  misses.insert(std::ranges::upper_bound(misses, miss.at, {}, &AppliedFault::at), miss);
}

void Judge::batch_damaged(BrokerId broker, const TopicPartition& partition, Offset base) {
  if (const auto index = parts_->evidence.catalog.find(partition)) {
    parts_->evidence.contract.batch_damaged(broker, *index, base);
  }
}

void Judge::fault_healed(FaultId fault) {
  InjectedFault& injected = parts_->evidence.faults[fault.value];
  injected.period.to = parts_->evidence.now();
  parts_->meter.phases().fault_healed(fault);
  if (injected.nodes.empty()) return;
  parts_->chronicle.fault_healed(fault, injected.fault, injected.nodes);
  for (const std::string& node : injected.nodes) {
    parts_->evidence.contract.fault_healed(injected.fault, node);
  }
}

std::vector<std::string> Judge::faults_in_force(const std::string& node) const {
  std::vector<std::string> kinds;
  for (const InjectedFault& injected : parts_->evidence.faults) {
    if (injected.period.to != forever || std::ranges::count(injected.nodes, node) == 0) continue;
    kinds.emplace_back(name(injected.fault.kind));
  }
  return kinds;
}

void Judge::operation_began(const Operation& operation) {
  parts_->evidence.agenda.began(operation);
  parts_->evidence.contract.operation_began();
  parts_->chronicle.operation(operation, "begins");
  parts_->meter.phases().operation_began();
  parts_->operations.push_back(&operation);
  parts_->result.operations.push_back(
      {.at = now(), .kind = std::string(name(operation.kind)), .title = to_string(operation)});
}

void Judge::operation_ended(const Operation& operation) {
  Evidence& evidence = parts_->evidence;
  evidence.agenda.ended(operation, now());
  if (operation.kind == OperationKind::retire_broker) evidence.cluster.retire(operation.broker);
  parts_->chronicle.operation(operation, "ends");
  parts_->meter.phases().operation_ended();
  const std::vector<const Operation*>& begun = parts_->operations;
  parts_->result.operations.at(std::ranges::find(begun, &operation) - begun.begin()).ended = now();
}

bool Judge::operations_pending() const { return !parts_->evidence.agenda.unfinished().empty(); }

CommitId Judge::reset_attempted(const std::string& group, const TopicPartition& partition,
                                Offset offset) {
  return parts_->recorder.reset_attempted(group, partition, offset);
}

void Judge::node_started(const std::string& node) {
  parts_->liveness.node_started(node);
  if (Spectator* spectator = parts_->evidence.spectator) spectator->node_started(node);
  const BrokerId broker = broker_of_node(node, parts_->evidence.scenario.cluster);
  if (broker.valid()) parts_->evidence.contract.broker_started(broker);
}

void Judge::node_exited(const std::string& node, NodeExit how, std::string_view reason) {
  Evidence& evidence = parts_->evidence;
  if (how == NodeExit::failed) {
    parts_->chronicle.node_failed(node, reason);
    parts_->last_halt = reason;
  }
  const BrokerId broker = broker_of_node(node, evidence.scenario.cluster);
  if (broker.valid()) {
    evidence.contract.broker_exited(broker, how);
    evidence.replicas.broker_exited(broker);
  }
  parts_->liveness.node_stopped(node, reason);
  for (const auto& check : parts_->checks) check->node_exited(node);
  if (evidence.spectator) evidence.spectator->node_exited(node, how, reason);
}

void Judge::assertion_failed(std::string_view node, std::string_view message) {
  parts_->cut_short_by(
      {.check = CheckName::assertion,
       .clause = "assertion",
       .message = node.empty() ? std::string(message) : fmt::format("on {}: {}", node, message)});
}

void Judge::livelocked(std::string_view detail) {
  parts_->cut_short_by({.check = CheckName::liveness,
                        .clause = "livelock",
                        .message = fmt::format("the run spun without advancing time: {}", detail)});
}

void Judge::application_threw(std::string_view where, std::string_view what) {
  parts_->cut_short_by({.check = CheckName::application,
                        .clause = "exception",
                        .message = fmt::format("{} threw: {}", where, what)});
}

void Judge::application_failed(const std::string& check, std::string message,
                               std::vector<StoryLine> moments) {
  parts_->verdict.report({.check = CheckName::application,
                          .clause = *parts_->user_clauses.insert(check).first,
                          .message = fmt::format("{}: {}", check, message),
                          .moments = std::move(moments)});
}

Offset Judge::high_watermark(const TopicPartition& partition) const {
  const Evidence& evidence = parts_->evidence;
  const auto index = evidence.catalog.find(partition);
  if (!index || evidence.agenda.of(*index).doomed) return {};
  const ReplicaLog* log = evidence.replicas.find(*index, evidence.cluster.partition(*index).leader);
  return log != nullptr ? log->high_watermark : Offset();
}

bool Judge::drained() { return parts_->liveness.drained(); }

bool Judge::repaired() { return parts_->liveness.repaired(); }

void Judge::duration_changed() {
  parts_->evidence.agenda.cancel_from(parts_->evidence.scenario.duration);
  parts_->meter.duration_changed();
}

void Judge::final_log(const TopicPartition& partition, Offset start, const Payload& batches) {
  const auto index = parts_->evidence.catalog.find(partition);
  if (index && !parts_->evidence.agenda.of(*index).doomed) {
    read_final_log(*index, start, batches, parts_->evidence, parts_->recorder, parts_->verdict);
  }
}

RunResult Judge::finish() {
  Parts& parts = *parts_;
  parts.recorder.close();
  parts.meter.finish();
  if (!parts.cut_short && !parts.evidence.time_zero) {
    parts.cut_short_by({.check = CheckName::liveness,
                        .clause = "never ready",
                        .message = "the cluster and its clients never became ready to start",
                        .excuse = rule_on_start_up(parts.evidence.scenario, parts.last_halt)});
  }
  if (!parts.cut_short) parts.judge_the_end();

  RunResult result = parts.result;
  result.violations = parts.verdict.violations(parts.chronicle, parts.cut_short);
  result.totals = parts.meter.totals();
  parts.meter.phases().finish(result);
  const std::vector<TopicSpec>& topics = parts.evidence.catalog.topics();
  for (TopicIndex topic = 0; topic < topics.size(); ++topic) {
    if (is_internal_topic(topics[topic].name)) continue;
    result.topics.push_back({topics[topic].name, parts.meter.of_topic(topic)});
  }
  for (const Transaction& transaction : parts.evidence.ledger.transactions) {
    switch (transaction.stage) {
      case Transaction::Stage::committed: ++result.transactions.committed; break;
      case Transaction::Stage::aborted: ++result.transactions.aborted; break;
      default: ++result.transactions.unanswered;
    }
  }
  if (Spectator* spectator = std::exchange(parts.evidence.spectator, nullptr)) {
    spectator->finish(result, parts.chronicle);
  }
  return result;
}

void Judge::Parts::judge_the_end() {
  hindsight.reckon();
  for (const auto& check : checks) check->finish();
  liveness.finish();
  demand_an_acknowledgement();
  warn_of_unchecked_records();
  warn_of_hidden_damage();
}

/// With no record to judge, every check holds and means nothing.
void Judge::Parts::demand_an_acknowledgement() {
  const RecordCounts records = meter.totals().records;
  if (records.acked > 0) return;
  if (evidence.scenario.producers.empty()) {
    // It may be just what a test of the user's is after.
    result.warnings.emplace_back(evidence.scenario.has_guests()
                                     ? "no client had a record acknowledged, so none was checked"
                                     : "the scenario has no producers, so no record was checked");
    return;
  }
  const std::string& error = meter.worst().first_error;
  verdict.report_unwaivable(
      {.check = CheckName::availability,
       .clause = "nothing acknowledged",
       .message =
           fmt::format("no record was acknowledged, out of {} sent{}{}", with_commas(records.sent),
                       error.empty() ? "" : "; the first failed with ", error),
       .excuse = error.empty() ? Excuse{"a run without an acknowledged record shows nothing",
                                        "a schedule and faults that let some records through"}
                               : excuse_for_failed_sends(error)});
}

void Judge::Parts::warn_of_unchecked_records() {
  for (const std::string& topic : guests.topics().reborn()) {
    result.warnings.push_back(fmt::format(
        "topic \"{}\" was deleted and created again, so its records were not checked", topic));
  }
  std::vector<std::string> offline;
  const Catalog& catalog = evidence.catalog;
  for (PartitionIndex partition = 0; partition < catalog.partition_count(); ++partition) {
    const bool exists = evidence.cluster.partition(partition).epoch.valid() &&
                        !evidence.agenda.of(partition).doomed;
    if (exists && !catalog.is_internal(partition) && !evidence.ledger.final_logs[partition]) {
      offline.push_back(fmt::format("{}", catalog.name(partition)));
    }
  }
  if (offline.empty()) return;
  result.warnings.push_back(fmt::format(
      "{} ended offline, so the records there were not checked for loss", list_of(offline)));
}

void Judge::Parts::warn_of_hidden_damage() {
  for (const Damage& damage : evidence.contract.damage()) {
    const ReplicaLog* log = evidence.replicas.find(damage.partition, damage.broker);
    if (!log || damage.base < log->start || damage.base >= log->content.end()) continue;
    result.warnings.push_back(fmt::format(
        "{} has not found the damage at offset {} of {}, so those records count as intact",
        broker_node(damage.broker), damage.base, evidence.catalog.name(damage.partition)));
  }
}

}  // namespace faultline::scenario
