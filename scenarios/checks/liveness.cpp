#include "scenarios/checks/liveness.hpp"

#include <algorithm>

#include "scenarios/checks/patience.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {

void Liveness::node_started(const std::string& node) { stopped_.erase(node); }

void Liveness::node_stopped(const std::string& node, std::string_view reason) {
  const bool server =
      broker_of_node(node, evidence_.scenario.cluster).valid() || is_zookeeper_node(node);
  if (server) stopped_[node] = reason;
}

bool Liveness::drained() {
  if (producer_with_open_sends() || server_that_should_run()) return false;
  if (!repairs_are_possible()) return true;
  const std::size_t count = evidence_.catalog.partition_count();
  for (std::size_t checked = 0; checked < count; ++checked) {
    const auto awaited = [&](SubscriptionIndex reader) { return awaits_group(reader); };
    if (obstacle_in(undrained_)) return false;
    if (std::ranges::any_of(evidence_.catalog.readers(undrained_), awaited)) return false;
    undrained_ = (undrained_ + 1) % count;
  }
  return true;
}

void Liveness::finish() {
  // All else would follow from this.
  if (const std::string* server = server_that_should_run()) return report_server(*server);

  if (const ProducerEntry* producer = producer_with_open_sends()) {
    findings_.report({.check = CheckName::liveness,
                      .clause = "open sends",
                      .message = fmt::format("{} still waits for the answer to {}", producer->name,
                                             count_of(producer->open_sends, "send")),
                      .excuse = rule_on_open_sends(evidence_.scenario, *producer->spec)});
  }
  if (!repairs_are_possible()) return;
  for (PartitionIndex partition = 0; partition < evidence_.catalog.partition_count(); ++partition) {
    if (const auto obstacle = obstacle_in(partition)) report_obstacle(partition, *obstacle);
    for (const SubscriptionIndex reader : evidence_.catalog.readers(partition)) {
      if (awaits_group(reader)) report_group(reader);
    }
  }
}

const std::string* Liveness::server_that_should_run() const {
  // A broker gives up at its start if it cannot reach ZooKeeper.
  if (!cluster_.zookeeper_has_quorum()) return nullptr;
  for (const auto& [node, reason] : stopped_) {
    if (cluster_.health(node) == Health::sound) return &node;
  }
  return nullptr;
}

const ProducerEntry* Liveness::producer_with_open_sends() const {
  for (const ProducerEntry& producer : evidence_.ledger.producers) {
    if (!producer.alive || producer.open_sends == 0) continue;
    if (health_of_life(producer.name) != Health::gone) return &producer;
  }
  return nullptr;
}

bool Liveness::repairs_are_possible() const {
  return cluster_.zookeeper_has_quorum() &&
         cluster_.health(cluster_.controller()) != Health::hampered;
}

std::optional<Liveness::Obstacle> Liveness::obstacle_in(PartitionIndex partition) const {
  const PartitionView& view = cluster_.partition(partition);
  if (!view.epoch.valid()) {
    // __consumer_offsets is made when a group first needs it.
    const Catalog& catalog = evidence_.catalog;
    if (catalog.topic_of(partition) == catalog.offsets_topic_index()) return std::nullopt;
    return Obstacle{Trouble::not_created};
  }
  if (cluster_.health(view.leader) == Health::hampered) return std::nullopt;
  if (cluster_.health(view.leader) == Health::gone) {
    if (!can_be_led(partition)) return std::nullopt;
    return Obstacle{Trouble::no_leader};
  }
  const ReplicaLog* log = served_log(partition);
  if (!log) return Obstacle{Trouble::leader_idle, view.leader};
  for (const BrokerId replica : view.replicas) {
    if (cluster_.health(replica) == Health::sound && !among(view.isr, replica)) {
      return Obstacle{Trouble::out_of_sync, replica};
    }
  }
  if (has_enough_replicas(partition) && awaits_commit(partition, *log)) {
    return Obstacle{Trouble::stuck, view.leader};
  }
  return std::nullopt;
}

bool Liveness::awaits_commit(PartitionIndex partition, const ReplicaLog& log) const {
  if (log.high_watermark >= log.content.end()) return false;
  const Catalog& catalog = evidence_.catalog;
  if (catalog.topic_of(partition) != catalog.offsets_topic_index()) return true;
  // Groups commit for as long as they run, so here the newest records may always be on their way.
  const Duration written =
      evidence_.replicas.written_at(partition, log.content, log.high_watermark);
  return evidence_.now() - written > evidence_.scenario.cluster.broker.replica_fetch_wait_max + 1s;
}

bool Liveness::can_be_led(PartitionIndex partition) const {
  const PartitionView& view = cluster_.partition(partition);
  const auto sound = [&](BrokerId broker) { return cluster_.health(broker) == Health::sound; };
  const bool unclean = evidence_.catalog.spec_of(partition).settings.unclean_leader_election_enable;
  // Otherwise the partition may have to wait for a replica that holds more, and never returns.
  return std::ranges::all_of(view.replicas, sound) || std::ranges::any_of(view.isr, sound) ||
         std::ranges::any_of(view.eligible, sound) ||
         (unclean && std::ranges::any_of(view.replicas, sound));
}

const ReplicaLog* Liveness::served_log(PartitionIndex partition) const {
  const BrokerId leader = cluster_.partition(partition).leader;
  if (cluster_.health(leader) != Health::sound) return nullptr;
  const ReplicaLog* log = evidence_.replicas.find(partition, leader);
  return log && log->has_led ? log : nullptr;
}

bool Liveness::has_enough_replicas(PartitionIndex partition) const {
  const auto sound = [&](BrokerId broker) { return cluster_.health(broker) == Health::sound; };
  return std::ranges::count_if(cluster_.partition(partition).replicas, sound) >=
         min_isr_of(evidence_.catalog.spec_of(partition));
}

bool Liveness::awaits_group(SubscriptionIndex subscription) const {
  const auto [group, partition] = evidence_.subscription(subscription);
  const ReplicaLog* log = served_log(partition);
  return log && (is_behind(subscription, *log) || !has_owner(subscription)) && can_consume(group);
}

bool Liveness::is_behind(SubscriptionIndex subscription, const ReplicaLog& log) const {
  return std::max(evidence_.ledger.progress[subscription].frontier, log.start) < log.high_watermark;
}

bool Liveness::has_owner(SubscriptionIndex subscription) const {
  return std::ranges::any_of(evidence_.ledger.progress[subscription].owners,
                             [&](ConsumerLife life) {
                               const ConsumerEntry& owner = evidence_.ledger.consumer(life);
                               return owner.alive && health_of_life(owner.name) == Health::sound;
                             });
}

Health Liveness::health_of_life(std::string_view life) const {
  return cluster_.health(life.substr(0, life.rfind('.')));
}

bool Liveness::can_consume(GroupIndex group) const {
  const GroupSpec& spec = evidence_.scenario.groups[group];
  // A broker that is partly cut off can keep clients on its stale view for ever.
  if (spec.start >= evidence_.scenario.duration || cluster_.any_broker(Health::hampered)) {
    return false;
  }
  const PartitionIndex home = evidence_.catalog.home_of(group);
  const bool coordinated = cluster_.partition(home).epoch.valid()
                               ? served_log(home) && has_enough_replicas(home)
                               : !cluster_.any_broker(Health::gone);
  if (!coordinated) return false;

  bool any_sound = false;
  for (std::int32_t number = 1; number <= spec.consumers; ++number) {
    const Health member = cluster_.health(fmt::format("{}-{}", spec.name, number));
    // Such a member can keep its partitions without reading them.
    if (member == Health::hampered) return false;
    any_sound |= member == Health::sound;
  }
  return any_sound;
}

void Liveness::report_server(const std::string& node) {
  const std::string& reason = stopped_.at(node);
  Finding finding{.check = CheckName::liveness,
                  .clause = "server down",
                  .message = fmt::format("{} is not running, though no fault keeps it down{}{}",
                                         node, reason.empty() ? "" : ": ", reason),
                  .excuse = rule_on_slow_repair(evidence_.scenario)};
  if (Ruling ruling = rule_on_halt(reason)) finding.excuse = std::move(ruling);
  findings_.report(std::move(finding));
}

void Liveness::report_obstacle(PartitionIndex partition, Obstacle obstacle) {
  const TopicPartition& name = evidence_.catalog.name(partition);
  const std::string broker = broker_node(obstacle.broker);
  const ReplicaLog* log = evidence_.replicas.find(partition, obstacle.broker);
  Finding finding{.check = CheckName::liveness,
                  .partition = name,
                  .excuse = rule_on_slow_repair(evidence_.scenario)};
  const auto say = [&](std::string_view clause, std::string message) {
    finding.clause = clause;
    finding.message = std::move(message);
  };
  switch (obstacle.trouble) {
    case Trouble::not_created: say("not created", fmt::format("{} was never created", name)); break;
    case Trouble::no_leader: say("no leader", fmt::format("{} has no leader", name)); break;
    case Trouble::leader_idle:
      say("leader idle", fmt::format("{} is the leader of {} but does not serve it", broker, name));
      break;
    case Trouble::out_of_sync:
      say("out of sync", fmt::format("{} has not rejoined the ISR of {}", broker, name));
      if (log) {
        finding.excuse =
            rule_on_slow_replica(evidence_.scenario, log->appended_at, evidence_.now());
      }
      break;
    case Trouble::stuck:
      say("stuck", fmt::format("the high watermark of {} is stuck at {}, and its log ends at {}",
                               name, log->high_watermark, log->content.end()));
      break;
  }
  findings_.report(std::move(finding));
}

void Liveness::report_group(SubscriptionIndex subscription) {
  const PartitionIndex partition = evidence_.subscription(subscription).partition;
  const GroupSpec& group = evidence_.group_of(subscription);
  const Progress& progress = evidence_.ledger.progress[subscription];
  const TopicPartition& name = evidence_.catalog.name(partition);

  // A member that works through one partition's backlog leaves its others waiting.
  const Duration advanced_at =
      evidence_.ledger.group_advanced_at[evidence_.subscription(subscription).group];
  Finding finding{
      .check = CheckName::liveness,
      .partition = name,
      .excuse = rule_on_slow_group(evidence_.scenario, group, advanced_at, evidence_.now())};
  if (const ReplicaLog& log = *served_log(partition); is_behind(subscription, log)) {
    finding.clause = "group behind";
    finding.message = fmt::format("group \"{}\" is at offset {} of {}, short of the end at {}",
                                  group.name, progress.frontier, name, log.high_watermark);
  } else {
    finding.clause = "no owner";
    finding.message =
        fmt::format("group \"{}\" has no working member that owns {}", group.name, name);
  }
  findings_.report(std::move(finding));
}

}  // namespace faultline::scenario
