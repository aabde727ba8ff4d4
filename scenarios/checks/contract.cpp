#include "scenarios/checks/contract.hpp"

#include <algorithm>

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
std::string idempotence_remedy(const std::vector<ProducerSpec>& producers) {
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

Contract::Contract(const Scenario& scenario, const Catalog& catalog, const ClusterState& cluster)
    : scenario_(scenario),
      catalog_(catalog),
      cluster_(cluster),
      partitions_(catalog.partition_count()) {
  derive_producer_terms();
}

void Contract::derive_producer_terms() {
  producers_.clear();
  const std::string remedy = idempotence_remedy(scenario_.producers);
  for (const ProducerSpec& producer : scenario_.producers) {
    const ProducerSettings& settings = producer.settings;
    ProducerTerms& terms = producers_.emplace_back(ProducerTerms{rule_on_acks(producer)});
    if (!settings.enable_idempotence) {
      terms.duplicate = Excuse{producer_has(producer, "no idempotence"), remedy};
      // Under acks=0 no request counts as in flight, since none is answered.
      const bool one_at_a_time =
          settings.max_in_flight_requests_per_connection == 1 && settings.acks != Acks::none;
      if (!one_at_a_time) terms.reordering = terms.duplicate;
    } else if (scenario_.cluster.broker.producer_id_expiration <=
               settings.delivery_timeout + clock_skew_) {
      terms.duplicate = Excuse{"brokers can forget a producer while it is still retrying",
                               "a higher producer.id.expiration.ms"};
      terms.reordering = terms.duplicate;
    }
  }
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
      [&](const event::PartitionChanged& change) {
        const auto index = catalog_.find(change.partition);
        if (!index) return;
        const PartitionView& before = cluster_.partition(*index);
        if (change.partition_epoch <= before.epoch) return;
        // A replica that is still listed from before its stop has not rejoined.
        for (const BrokerId member : change.isr) {
          if (!among(before.isr, member)) rejoined(*index, member, now);
        }
      },
      [&](const event::LeadershipTaken& taken) {
        // The last member of an ISR can come back to lead without ever having left it.
        if (const auto index = catalog_.find(taken.partition)) rejoined(*index, taken.broker, now);
      },
      [&](const event::UncleanElection& election) {
        const auto index = catalog_.find(election.partition);
        if (!index || !catalog_.spec_of(*index).settings.unclean_leader_election_enable) return;
        partitions_[*index].unclean_election =
            Excuse{fmt::format("topic \"{}\" has unclean.leader.election.enable=true, and a "
                               "replica that was out of sync was elected",
                               election.partition.topic),
                   "--set unclean.leader.election.enable=false"};
      });
}

void Contract::fault_applied(const Fault& fault, const std::string& node) {
  if (fault.kind == FaultKind::clock_jump) {
    clock_skew_ = std::min(forever, clock_skew_ + std::chrono::abs(fault.by));
    derive_producer_terms();
  }
  if (fault.kind == FaultKind::wipe && is_zookeeper_node(node)) {
    zookeeper_wiped_ = Excuse{
        "a ZooKeeper server lost its disk, and all of Kafka's promises rest "
        "on those disks"};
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
  auto& [suspects, lapses, unclean_election] = partitions_[partition];
  const auto known = std::ranges::find(suspects, broker, &Suspect::broker);
  if (known == suspects.end()) {
    suspects.push_back({broker, harm});
  } else if (harm > known->harm) {
    known->harm = harm;
  } else {
    return;
  }
  Ruling ruling = rule_on(partition);
  if (!ruling) return;
  if (lapses.empty() || lapses.back().end != forever) lapses.emplace_back();
  lapses.back().ruling = std::move(ruling);
}

void Contract::rejoined(PartitionIndex partition, BrokerId broker, Duration now) {
  // Until it registers again, an ISR change can only be about its previous life.
  if (!brokers_[broker].registered) return;
  auto& [suspects, lapses, unclean_election] = partitions_[partition];
  const auto cleared =
      std::erase_if(suspects, [&](const Suspect& suspect) { return suspect.broker == broker; });
  if (cleared > 0 && !lapses.empty() && !rule_on(partition)) {
    lapses.back().end = std::min(lapses.back().end, now);
  }
}

Ruling Contract::rule_on(PartitionIndex partition) const {
  return rule_on_suspects(partitions_[partition].suspects, catalog_.spec_of(partition),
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

const Contract::ProducerTerms& Contract::terms_of(const ProducerSpec& producer) const {
  return producers_[&producer - scenario_.producers.data()];
}

bool Contract::may_expire(PartitionIndex partition, Duration age) const {
  const TopicSettings& settings = catalog_.spec_of(partition).settings;
  if (settings.cleanup_policy == CleanupPolicy::compact) return false;
  // Clocks drift, and timestamps are rounded.
  const Duration slack = clock_skew_ + age / 100 + 1s;
  return settings.retention_bytes >= 0 || age + slack >= settings.retention;
}

}  // namespace faultline::scenario
