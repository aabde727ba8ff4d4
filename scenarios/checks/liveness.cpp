#include "scenarios/checks/liveness.hpp"

#include <algorithm>

namespace faultline::scenario {

void Liveness::node_started(const std::string& node) { stopped_.erase(node); }

void Liveness::node_stopped(const std::string& node, std::string_view reason) {
  const bool server =
      broker_of_node(node, evidence_.scenario.cluster).valid() || is_zookeeper_node(node);
  if (server) stopped_[node] = reason;
}

bool Liveness::drained() {
  if (server_that_should_run() || awaited_operation()) return false;
  look_ahead();
  if (unfinished_producer()) return false;
  if (!prospects_.can_repair()) return true;
  const std::size_t count = evidence_.catalog.partition_count();
  for (std::size_t checked = 0; checked < count; ++checked) {
    const auto awaited = [&](SubscriptionIndex reader) { return awaits_group(reader); };
    if (obstacle_in(undrained_) || awaits_marker(undrained_)) return false;
    if (std::ranges::any_of(evidence_.catalog.readers(undrained_), awaited)) return false;
    undrained_ = (undrained_ + 1) % count;
  }
  return true;
}

bool Liveness::repaired() const {
  const Operation* operation = awaited_operation();
  if (server_that_should_run() || (operation && operation->at <= evidence_.now())) return false;
  if (!prospects_.can_repair()) return true;
  for (PartitionIndex partition = 0; partition < evidence_.catalog.partition_count(); ++partition) {
    // While clients write, there may always be records above the high watermark.
    const auto obstacle = obstacle_in(partition);
    if (obstacle && obstacle->trouble != Trouble::stuck) return false;
  }
  return true;
}

void Liveness::finish() {
  // All else would follow from this.
  if (const std::string* server = server_that_should_run()) return report_server(*server);

  look_ahead();
  if (const Operation* operation = awaited_operation()) report_operation(*operation);
  if (const ProducerEntry* producer = unfinished_producer()) report_producer(*producer);
  if (!prospects_.can_repair()) return;
  for (PartitionIndex partition = 0; partition < evidence_.catalog.partition_count(); ++partition) {
    if (const auto obstacle = obstacle_in(partition)) report_obstacle(partition, *obstacle);
    if (writes_are_owed_ && hangs(partition)) report_hanging(partition);
    for (const SubscriptionIndex reader : evidence_.catalog.readers(partition)) {
      // A group that a hanging transaction holds up is no news.
      const bool held_up = hangs(evidence_.catalog.home_of(evidence_.subscription(reader).group)) ||
                           (hangs(partition) && evidence_.group_of(reader).reads_committed());
      if (!held_up && awaits_group(reader)) report_group(reader);
    }
  }
}

void Liveness::look_ahead() {
  const std::vector<GroupSpec>& groups = evidence_.scenario.groups;
  const bool matters = has_transactions_ || (!groups.empty() && groups.back().output);
  writes_are_owed_ = matters && prospects_.can_write_everywhere();
}

const std::string* Liveness::server_that_should_run() const {
  // A broker gives up at its start if it cannot reach ZooKeeper.
  if (!cluster_.zookeeper_has_quorum()) return nullptr;
  for (const auto& [node, reason] : stopped_) {
    if (cluster_.health(node) == Health::sound) return &node;
  }
  return nullptr;
}

const Operation* Liveness::awaited_operation() const {
  const std::vector<const Operation*>& unfinished = evidence_.agenda.unfinished();
  if (unfinished.empty() || !cluster_.zookeeper_has_quorum()) return nullptr;
  // A reset has to stop the group's members.
  const bool needs_clients =
      std::ranges::count(unfinished, OperationKind::reset_offsets, &Operation::kind) > 0;
  for (const Health state : {Health::hampered, Health::gone}) {
    if (needs_clients ? cluster_.any_node(state) : cluster_.any_broker(state)) return nullptr;
  }
  return unfinished.front();
}

const ProducerEntry* Liveness::unfinished_producer() const {
  for (const ProducerEntry& producer : evidence_.ledger.producers) {
    const bool transacts = producer.initializing || producer.transaction.valid();
    if (!producer.alive || (producer.open_sends == 0 && !transacts)) continue;
    // A producer gives up on a record in the end, but a pipeline or a transaction has to go on.
    const bool persists =
        producer.spec->transactional() || !evidence_.scenario.find_producer(producer.spec->name);
    if (persists && !writes_are_owed_) continue;
    if (prospects_.health_of_life(producer.name) != Health::gone) return &producer;
  }
  return nullptr;
}

std::optional<Liveness::Obstacle> Liveness::obstacle_in(PartitionIndex partition) const {
  const PartitionView& view = cluster_.partition(partition);
  const TopicCourse& topic = evidence_.agenda.of(partition);
  if (const BrokerId hoarder = hoarder_of(partition); hoarder.valid())
    return Obstacle{Trouble::left_behind, hoarder};
  if (topic.doomed) return std::nullopt;
  if (!view.epoch.valid()) {
    if (evidence_.catalog.name(partition).partition >= topic.partitions_due) return std::nullopt;
    return Obstacle{Trouble::not_created};
  }
  if (cluster_.health(view.leader) == Health::hampered) return std::nullopt;
  if (cluster_.health(view.leader) == Health::gone) {
    if (!prospects_.can_be_led(partition)) return std::nullopt;
    return Obstacle{Trouble::no_leader};
  }
  const ReplicaLog* log = prospects_.served_log(partition);
  if (!log) return Obstacle{Trouble::leader_idle, view.leader};
  for (const BrokerId replica : view.replicas) {
    if (cluster_.health(replica) == Health::sound && !among(view.isr, replica)) {
      return Obstacle{Trouble::out_of_sync, replica};
    }
  }
  if (prospects_.has_enough_replicas(partition) && awaits_commit(partition, *log)) {
    return Obstacle{Trouble::stuck, view.leader};
  }
  return std::nullopt;
}

BrokerId Liveness::hoarder_of(PartitionIndex partition) const {
  for (const ReplicaLog& log : evidence_.replicas.all(partition)) {
    const bool its_own = among(cluster_.partition(partition).replicas, log.broker) &&
                         !evidence_.agenda.of(partition).deleted;
    if (log.open && !its_own && cluster_.health(log.broker) == Health::sound) return log.broker;
  }
  return {};
}

bool Liveness::awaits_commit(PartitionIndex partition, const ReplicaLog& log) const {
  if (log.high_watermark >= log.content.end()) return false;
  if (evidence_.catalog.name(partition).topic != offsets_topic) return true;
  // Groups commit for as long as they run, so here the newest records may always be on their way.
  const Duration written =
      evidence_.replicas.written_at(partition, log.content, log.high_watermark);
  return evidence_.now() - written > evidence_.scenario.cluster.broker.replica_fetch_wait_max + 1s;
}

bool Liveness::awaits_marker(PartitionIndex partition) const {
  if (!writes_are_owed_ || evidence_.agenda.of(partition).doomed) return false;
  const ReplicaLog* log = prospects_.served_log(partition);
  return log && evidence_.replicas.has_open_transaction(partition, log->content);
}

bool Liveness::hangs(PartitionIndex partition) const {
  const std::optional<FinalLog>& log = evidence_.ledger.final_logs[partition];
  return log && log->open_from.valid();
}

bool Liveness::awaits_group(SubscriptionIndex subscription) const {
  const auto [group, partition] = evidence_.subscription(subscription);
  const GroupSpec& spec = evidence_.scenario.groups[group];
  const bool needs_writes = spec.output || (spec.reads_committed() && has_transactions_);
  if ((needs_writes && !writes_are_owed_) || evidence_.agenda.of(partition).doomed) return false;
  const ReplicaLog* log = prospects_.served_log(partition);
  return log && (is_behind(subscription, *log) || !has_owner(subscription)) &&
         prospects_.can_consume(group);
}

bool Liveness::is_behind(SubscriptionIndex subscription, const ReplicaLog& log) const {
  const Progress& progress = evidence_.ledger.progress[subscription];
  if (log.start >= log.high_watermark) return false;
  if (!evidence_.group_of(subscription).output) return progress.frontier < log.high_watermark;
  return std::ranges::none_of(progress.owners, [&](ConsumerLife owner) {
    const auto own = progress.positions.find(owner);
    return is_working(owner) && own != progress.positions.end() &&
           own->second >= log.high_watermark;
  });
}

bool Liveness::is_working(ConsumerLife member) const {
  const ConsumerEntry& entry = evidence_.ledger.consumer(member);
  return entry.alive && prospects_.health_of_life(entry.name) == Health::sound;
}

bool Liveness::has_owner(SubscriptionIndex subscription) const {
  return std::ranges::any_of(evidence_.ledger.progress[subscription].owners,
                             [&](ConsumerLife owner) { return is_working(owner); });
}

}  // namespace faultline::scenario
