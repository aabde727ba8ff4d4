#pragma once

#include <vector>

#include "core/runtime/events.hpp"
#include "scenarios/checks/agenda.hpp"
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

/// Says whether the settings allow a violation under the faults and operations so far.
///
/// Only four facts come from the run itself: when a damaged batch was cut away, when a suspect
/// replica rejoined the ISR, whether an unclean election happened, and (from the caller) where the
/// high watermark stood. Any other excuse, such as "the ISR had one member", would also excuse the
/// bug behind it.
class Contract {
 public:
  /// It has to hear of an event before `cluster` does, to see what the event changes.
  Contract(const Scenario& scenario, const Catalog& catalog, const ClusterState& cluster,
           const Agenda& agenda);

  /// Makes room for what the catalog has gained.
  void grow() { partitions_.resize(catalog_.partition_count()); }
  /// `guest` stands for what the wire shows of a client's settings, and outlives the contract's
  /// use.
  void admit_guest(const ProducerSpec& guest);
  /// From now on `excuse` covers anything.
  void void_promises(Excuse excuse) { voided_ = std::move(excuse); }

  void observe(const Event& event, Duration now);
  void fault_applied(const Fault& fault, const std::string& node);
  void fault_healed(const Fault& fault, const std::string& node);
  /// Call it after `agenda` has heard.
  void operation_began();
  void broker_exited(BrokerId broker, NodeExit how);
  void broker_started(BrokerId broker);
  void batch_damaged(BrokerId broker, PartitionIndex partition, Offset base) {
    damage_.push_back({broker, partition, base});
  }
  /// Those that have been neither given up nor written over.
  const std::vector<Damage>& damage() const { return damage_; }

  /// On losing what was written at `written` or later and committed, and on all that follows from
  /// such a loss. Each internal topic has terms of its own, as every topic has.
  const Ruling& on_committed_loss(PartitionIndex partition, Duration written = {}) const;
  /// On losing a record that was acknowledged to `producer`.
  const Ruling& on_loss(PartitionIndex partition, const ProducerSpec& producer, Duration sent,
                        bool high_watermark_passed) const;
  /// What the producer's own settings say of a second copy, and of first copies out of order.
  const Ruling& on_duplicate(const ProducerSpec& producer) const;
  const Ruling& on_reordering(const ProducerSpec& producer) const;
  /// On a writer's transactions from `began` on, which rest on its topic and on
  /// __transaction_state. Without a writer, on anyone's, as far as they rest on the latter.
  Ruling on_transactions(const ProducerSpec& writer, Duration began = {}) const;
  Ruling on_transactions() const;
  /// On a guest's first batch to a partition, when the next one has been taken in its place.
  static Excuse on_unknown_producer(const ProducerSpec& guest);
  /// On anything at all: every promise rests on ZooKeeper's disks, for one.
  const Ruling& on_anything() const { return voided_; }

  /// Whether retention or delete-records could have taken a record that dates from `written`.
  bool may_expire(PartitionIndex partition, Duration written, Duration now) const;
  /// Whether a broker, by its clock, could take `age` for at least `limit`.
  bool may_have_lasted(Duration age, Duration limit) const;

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
  void on_partition_change(PartitionIndex partition, const event::PartitionChanged& change,
                           Duration now);
  void reassess(PartitionIndex partition);
  void clear(PartitionIndex partition, BrokerId broker, Duration now);
  Ruling rule_on_verification() const;
  void rejoined(PartitionIndex partition, BrokerId broker, Duration now);
  Ruling rule_on(PartitionIndex partition) const;
  void derive_producer_terms();
  Ruling rule_on_forgetting(const ProducerSettings& settings) const;
  const ProducerTerms& terms_of(const ProducerSpec& producer) const {
    return producers_.at(&producer);
  }

  const Scenario& scenario_;
  const Catalog& catalog_;
  const ClusterState& cluster_;
  const Agenda& agenda_;
  std::vector<PartitionTerms> partitions_;
  /// Only ever looked up, so its order cannot matter.
  std::map<const ProducerSpec*, ProducerTerms> producers_;
  std::vector<const ProducerSpec*> guests_;
  std::map<BrokerId, BrokerCondition> brokers_;
  std::vector<Damage> damage_;
  /// The most that one wall clock can be ahead of another.
  Duration clock_skew_{};
  Ruling voided_;
};

}  // namespace faultline::scenario
