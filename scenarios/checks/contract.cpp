#include "scenarios/checks/contract.hpp"

#include <algorithm>

#include "core/settings/text.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::scenario {
namespace {

bool breaks_disk(const Fault& fault) {
  return fault.kind == FaultKind::disk_error || fault.kind == FaultKind::disk_full;
}

std::string producer_has(const ProducerSpec& producer, std::string_view what) {
  return fmt::format("producer \"{}\" has {}", producer.name, what);
}

Ruling rule_on_acks(const ProducerSpec& producer) {
  if (producer.settings.acks == Acks::all) return std::nullopt;
  return Excuse{producer_has(producer, producer.settings.acks == Acks::none ? "acks=0" : "acks=1"),
                "--set acks=all"};
}

/// Idempotence, and each setting that has to change with it in any producer, since --set reaches
/// them all.
std::string idempotence_remedy(const std::vector<const ProducerSpec*>& producers) {
  const auto any = [&](auto holds) {
    return std::ranges::any_of(producers, holds, &ProducerSpec::settings);
  };
  std::string remedy = "--set enable.idempotence=true";
  if (any([](const auto& each) { return each.acks != Acks::all; })) remedy += " --set acks=all";
  if (any([](const auto& each) { return each.retries == 0; })) {
    remedy += " --set retries=2147483647";
  }
  if (any([](const auto& each) { return each.max_in_flight_requests_per_connection > 5; })) {
    remedy += " --set max.in.flight.requests.per.connection=5";
  }
  return remedy;
}

}  // namespace

Contract::Contract(const Scenario& scenario, const Catalog& catalog, const ClusterState& cluster,
                   const Agenda& agenda)
    : scenario_(scenario),
      catalog_(catalog),
      cluster_(cluster),
      agenda_(agenda),
      partitions_(catalog.partition_count()) {
  derive_producer_terms();
}

void Contract::derive_producer_terms() {
  const std::vector<const ProducerSpec*> writers = scenario_.writers();
  const std::string remedy = idempotence_remedy(writers);
  for (const ProducerSpec* writer : writers) {
    const ProducerSpec& producer = *writer;
    const ProducerSettings& settings = producer.settings;
    ProducerTerms& terms = producers_[writer] = {rule_on_acks(producer)};
    if (!settings.enable_idempotence) {
      terms.duplicate = Excuse{producer_has(producer, "no idempotence"), remedy};
      // Under acks=0 no request counts as in flight, since none is answered.
      const bool one_at_a_time =
          settings.max_in_flight_requests_per_connection == 1 && settings.acks != Acks::none;
      if (!one_at_a_time) terms.reordering = terms.duplicate;
    } else {
      terms.reordering = terms.duplicate = rule_on_forgetting(settings);
    }
  }
  for (const ProducerSpec* guest : std::exchange(guests_, {})) admit_guest(*guest);
}

void Contract::admit_guest(const ProducerSpec& guest) {
  guests_.push_back(&guest);
  const auto has = [&](std::string_view what, std::string_view remedy) {
    return Excuse{fmt::format("client {} has {}", quote(guest.name), what),
                  fmt::format("{} in its configuration", remedy)};
  };
  const ProducerSettings& settings = guest.settings;
  ProducerTerms& terms = producers_[&guest];
  if (settings.acks != Acks::all) {
    terms.unreplicated_loss = has(settings.acks == Acks::none ? "acks=0" : "acks=1", "acks=all");
  }
  terms.reordering = terms.duplicate = settings.enable_idempotence
                                           ? rule_on_forgetting(settings)
                                           : has("no idempotence", "enable.idempotence=true");
}

Ruling Contract::rule_on_forgetting(const ProducerSettings& settings) const {
  if (scenario_.cluster.broker.producer_id_expiration > settings.delivery_timeout + clock_skew_) {
    return std::nullopt;
  }
  return Excuse{"brokers can forget a producer while it is still retrying",
                "a higher producer.id.expiration.ms"};
}

void Contract::observe(const Event& event, Duration now) {
  event.match(
      [&](const event::BrokerRegistered& registration) {
        brokers_[registration.broker].registered = true;
        std::erase_if(damage_, [&](const Damage& damage) {
          return damage.broker == registration.broker && damage.cut;
        });
      },
      [&](const event::LogOpened& opened) { log_opened(opened); },
      [&](const event::Appended& appended) {
        std::erase_if(damage_, [&](const Damage& damage) {
          return damage.broker == appended.broker && damage.base >= appended.first &&
                 catalog_.name(damage.partition) == appended.partition;
        });
      },
      [&](const event::LogRemoved& removed) {
        std::erase_if(damage_, [&](const Damage& damage) {
          return damage.broker == removed.broker &&
                 catalog_.name(damage.partition) == removed.partition;
        });
      },
      [&](const event::PartitionChanged& change) {
        if (const auto index = catalog_.find(change.partition))
          on_partition_change(*index, change, now);
      },
      [&](const event::LeadershipTaken& taken) {
        // The last member of an ISR can come back to lead without ever having left it.
        if (const auto index = catalog_.find(taken.partition)) rejoined(*index, taken.broker, now);
      },
      [&](const event::UncleanElection& election) {
        const auto index = catalog_.find(election.partition);
        if (!index) return;
        const TopicCourse& topic = agenda_.of(*index);
        Ruling& ruling = partitions_[*index].unclean_election;
        if (topic.laxest.settings.unclean_leader_election_enable) {
          ruling = Excuse{fmt::format("topic \"{}\" has unclean.leader.election.enable=true, and a "
                                      "replica that was out of sync was elected",
                                      election.partition.topic),
                          "--set unclean.leader.election.enable=false"};
        } else if (agenda_.orders_on(*index).unclean_election) {
          ruling = Excuse{"an operation had a replica elected that was out of sync"};
        }
      });
}

void Contract::on_partition_change(PartitionIndex partition, const event::PartitionChanged& change,
                                   Duration now) {
  const PartitionView& before = cluster_.partition(partition);
  if (change.partition_epoch <= before.epoch) return;
  // A replica that is still listed from before its stop has not rejoined.
  for (const BrokerId member : change.isr) {
    if (!among(before.isr, member)) rejoined(partition, member, now);
  }
  for (const BrokerId replica : before.replicas) {
    if (!among(change.replicas, replica)) clear(partition, replica, now);
  }
}

void Contract::operation_began() {
  for (PartitionIndex partition = 0; partition < partitions_.size(); ++partition)
    reassess(partition);
}

void Contract::fault_applied(const Fault& fault, const std::string& node) {
  if (fault.kind == FaultKind::clock_jump) {
    clock_skew_ = std::min(forever, clock_skew_ + std::chrono::abs(fault.by));
    derive_producer_terms();
  }
  if (fault.kind == FaultKind::wipe && is_zookeeper_node(node)) {
    voided_ = Excuse{
        "a ZooKeeper server lost its disk, and all of Kafka's promises rest "
        "on those disks"};
  }
  if (fault.kind == FaultKind::error_response && !wire::retriable(fault.error)) {
    voided_ = Excuse{fmt::format("a fault made brokers answer {}, which was not so", fault.error)};
  }
  const BrokerId broker = broker_of_node(node, scenario_.cluster);
  if (!broker.valid()) return;
  BrokerCondition& condition = brokers_[broker];
  if (fault.kind == FaultKind::wipe) suspect(broker, Harm::disk_loss);
  // A clean stop leaves nothing in the page cache.
  if (fault.kind == FaultKind::power_loss && !condition.stopped_cleanly) {
    suspect(broker, Harm::power_loss);
  }
  if (breaks_disk(fault)) {
    ++condition.disk_faults;
    condition.met_disk_fault = true;
  }
}

void Contract::fault_healed(const Fault& fault, const std::string& node) {
  const BrokerId broker = broker_of_node(node, scenario_.cluster);
  if (broker.valid() && breaks_disk(fault)) --brokers_[broker].disk_faults;
}

void Contract::broker_started(BrokerId broker) {
  BrokerCondition& condition = brokers_[broker];
  condition.stopped_cleanly = false;
  condition.met_disk_fault = condition.disk_faults > 0;
}

void Contract::broker_exited(BrokerId broker, NodeExit how) {
  BrokerCondition& condition = brokers_[broker];
  // A life that is stopped before it has got going may not have flushed what the last one left.
  condition.stopped_cleanly = how == NodeExit::clean && condition.registered;
  if (how == NodeExit::clean) return;
  // A failed write-back drops its pages at once, however much later the process ends.
  suspect(broker, condition.met_disk_fault ? Harm::disk_loss : Harm::crash);
}

// Damage that nobody has met takes nothing away: the replica counts as having the records, and so
// its peers keep them. The loss comes when it gives them up, which it does as after a crash.
void Contract::log_opened(const event::LogOpened& opened) {
  for (Damage& damage : damage_) {
    if (damage.broker != opened.broker || catalog_.name(damage.partition) != opened.partition)
      continue;
    damage.cut = opened.end <= damage.base;
    if (!damage.cut) continue;
    suspect(damage.broker, brokers_[damage.broker].met_disk_fault ? Harm::disk_loss : Harm::crash);
    suspect_replica(damage.partition, damage.broker, Harm::disk_loss);
  }
}

void Contract::suspect(BrokerId broker, Harm harm) {
  brokers_[broker].registered = false;
  for (PartitionIndex index = 0; index < partitions_.size(); ++index) {
    if (among(cluster_.partition(index).replicas, broker)) suspect_replica(index, broker, harm);
  }
}

void Contract::suspect_replica(PartitionIndex partition, BrokerId broker, Harm harm) {
  std::vector<Suspect>& suspects = partitions_[partition].suspects;
  const auto known = std::ranges::find(suspects, broker, &Suspect::broker);
  if (known == suspects.end()) {
    suspects.push_back({broker, harm});
  } else if (harm > known->harm) {
    known->harm = harm;
  } else {
    return;
  }
  reassess(partition);
}

void Contract::reassess(PartitionIndex partition) {
  Ruling ruling = rule_on(partition);
  if (!ruling) return;
  std::vector<Lapse>& lapses = partitions_[partition].lapses;
  if (lapses.empty() || lapses.back().end != forever) lapses.emplace_back();
  lapses.back().ruling = std::move(ruling);
}

void Contract::rejoined(PartitionIndex partition, BrokerId broker, Duration now) {
  // Until it registers again, an ISR change can only be about its previous life.
  if (brokers_[broker].registered) clear(partition, broker, now);
}

void Contract::clear(PartitionIndex partition, BrokerId broker, Duration now) {
  auto& [suspects, lapses, unclean_election] = partitions_[partition];
  const auto cleared =
      std::erase_if(suspects, [&](const Suspect& suspect) { return suspect.broker == broker; });
  if (cleared > 0 && !lapses.empty() && !rule_on(partition)) {
    lapses.back().end = std::min(lapses.back().end, now);
  }
}

Ruling Contract::rule_on(PartitionIndex partition) const {
  return rule_on_suspects(partitions_[partition].suspects, agenda_.of(partition).laxest,
                          scenario_.cluster);
}

const Ruling& Contract::on_committed_loss(PartitionIndex partition, Duration written) const {
  const PartitionTerms& terms = partitions_[partition];
  for (const Lapse& lapse : terms.lapses) {
    if (written <= lapse.end) return lapse.ruling;
  }
  return terms.unclean_election;
}

const Ruling& Contract::on_loss(PartitionIndex partition, const ProducerSpec& producer,
                                Duration sent, bool high_watermark_passed) const {
  const Ruling& unreplicated = terms_of(producer).unreplicated_loss;
  return unreplicated && !high_watermark_passed ? unreplicated : on_committed_loss(partition, sent);
}

const Ruling& Contract::on_duplicate(const ProducerSpec& producer) const {
  return terms_of(producer).duplicate;
}

const Ruling& Contract::on_reordering(const ProducerSpec& producer) const {
  return terms_of(producer).reordering;
}

Excuse Contract::on_unknown_producer(const ProducerSpec& guest) {
  return {fmt::format("client {} had several batches in flight before any was acknowledged, and a "
                      "broker takes any sequence number from a producer that is new to it",
                      quote(guest.name)),
          "max.in.flight.requests.per.connection=1 in its configuration"};
}

Ruling Contract::on_transactions(const ProducerSpec& writer, Duration began) const {
  for (const PartitionIndex partition :
       catalog_.partitions_of(*catalog_.find_topic(writer.topic))) {
    if (const Ruling& ruling = on_committed_loss(partition, began)) return ruling;
  }
  if (!writer.transactional()) return std::nullopt;
  for (std::int32_t instance = 1; instance <= writer.count; ++instance) {
    if (const Ruling& ruling = on_committed_loss(catalog_.home_of(writer, instance))) return ruling;
  }
  return rule_on_verification();
}

Ruling Contract::on_transactions() const {
  const auto topic = catalog_.find_topic(transactions_topic);
  if (!topic) return std::nullopt;
  for (const PartitionIndex partition : catalog_.partitions_of(*topic)) {
    if (const Ruling& ruling = on_committed_loss(partition)) return ruling;
  }
  return rule_on_verification();
}

Ruling Contract::rule_on_verification() const {
  if (scenario_.cluster.broker.transactions.partition_verification_enable) return std::nullopt;
  return Excuse{"brokers take a transactional write without asking its coordinator",
                "--set transaction.partition.verification.enable=true"};
}

bool Contract::may_expire(PartitionIndex partition, Duration written, Duration now) const {
  const TopicCourse& topic = agenda_.of(partition);
  const TopicSettings& settings = topic.laxest.settings;
  if (written <= agenda_.orders_on(partition).records_deleted_until) return true;
  return settings.deletes() &&
         (settings.retention_bytes >= 0 || may_have_lasted(now - written, settings.retention));
}

bool Contract::may_have_lasted(Duration age, Duration limit) const {
  // Clocks drift, and timestamps are rounded.
  return age + clock_skew_ + age / 100 + 1s >= limit;
}

}  // namespace faultline::scenario
