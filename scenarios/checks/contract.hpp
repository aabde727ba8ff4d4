#pragma once

#include <vector>

#include "core/runtime/events.hpp"
#include "scenarios/checks/catalog.hpp"
#include "scenarios/checks/cluster_state.hpp"
#include "scenarios/checks/judge.hpp"
#include "scenarios/checks/suspicion.hpp"

namespace faultline::scenario {

/// A batch that a `corrupt` fault hit.
struct Damage {
  BrokerId broker;
  PartitionIndex partition = 0;
  Offset base;
  /// The latest recovery cut it away. Until the broker registers, a power loss can bring it back.
  bool cut = false;
};

/// Says whether the settings allow a violation under the faults that were injected.
///
/// Only four facts come from the run itself: when a damaged batch was cut away, when a suspect
/// replica rejoined the ISR, whether an unclean election happened, and (from the caller) where the
/// high watermark stood. Any other excuse, such as "the ISR had one member", would also excuse the
/// bug behind it.
class Contract {
 public:
  /// It has to hear of an event before `cluster` does, to see what the event changes.
  Contract(const Scenario& scenario, const Catalog& catalog, const ClusterState& cluster);

  void observe(const Event& event, Duration now);
  void fault_applied(const Fault& fault, const std::string& node);
  void fault_healed(const Fault& fault, const std::string& node);
  void broker_exited(BrokerId broker, NodeExit how);
  void broker_started(BrokerId broker);
  void batch_damaged(BrokerId broker, PartitionIndex partition, Offset base) {
    damage_.push_back({broker, partition, base});
  }
  /// Those that have been neither given up nor written over.
  const std::vector<Damage>& damage() const { return damage_; }

  /// On losing what was written at `written` or later and committed, and on all that follows from
  /// such a loss. __consumer_offsets has terms of its own, as every topic has.
  const Ruling& on_committed_loss(PartitionIndex partition, Duration written = {}) const;
  /// On losing a record that was acknowledged to `producer`.
  const Ruling& on_loss(PartitionIndex partition, const ProducerSpec& producer, Duration sent,
                        bool high_watermark_passed) const;
  /// What the producer's own settings say of a second copy, and of first copies out of order.
  const Ruling& on_duplicate(const ProducerSpec& producer) const;
  const Ruling& on_reordering(const ProducerSpec& producer) const;
  /// On anything at all: every promise rests on ZooKeeper's disks.
  const Ruling& on_anything() const { return zookeeper_wiped_; }

  /// Whether retention could have taken a record of this age.
  bool may_expire(PartitionIndex partition, Duration age) const;

 private:
  /// A time in which the table promised nothing. It puts at risk what was written before its end.
  struct Lapse {
    Ruling ruling;
    Duration end = forever;
  };

  struct PartitionTerms {
    std::vector<Suspect> suspects;
    std::vector<Lapse> lapses;
    Ruling unclean_election;
  };

  struct ProducerTerms {
    Ruling unreplicated_loss;
    Ruling duplicate;
    Ruling reordering;
  };

  struct BrokerCondition {
    bool registered = true;
    bool stopped_cleanly = false;
    /// Disk faults in force, and whether this life of the process has met one.
    int disk_faults = 0;
    bool met_disk_fault = false;
  };

  void log_opened(const event::LogOpened& opened);
  void suspect(BrokerId broker, Harm harm);
  void suspect_replica(PartitionIndex partition, BrokerId broker, Harm harm);
  void rejoined(PartitionIndex partition, BrokerId broker, Duration now);
  Ruling rule_on(PartitionIndex partition) const;
  void derive_producer_terms();
  const ProducerTerms& terms_of(const ProducerSpec& producer) const;

  const Scenario& scenario_;
  const Catalog& catalog_;
  const ClusterState& cluster_;
  std::vector<PartitionTerms> partitions_;
  std::vector<ProducerTerms> producers_;
  std::map<BrokerId, BrokerCondition> brokers_;
  std::vector<Damage> damage_;
  /// The most that one wall clock can be ahead of another.
  Duration clock_skew_{};
  Ruling zookeeper_wiped_;
};

}  // namespace faultline::scenario
