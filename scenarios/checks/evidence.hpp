#pragma once

#include <functional>
#include <optional>

#include "scenarios/checks/agenda.hpp"
#include "scenarios/checks/catalog.hpp"
#include "scenarios/checks/cluster_state.hpp"
#include "scenarios/checks/contract.hpp"
#include "scenarios/checks/guest_ledger.hpp"
#include "scenarios/checks/ledger.hpp"
#include "scenarios/checks/outages.hpp"
#include "scenarios/checks/replica_logs.hpp"

namespace faultline::scenario {

class Spectator;

struct InjectedFault {
  Fault fault;
  std::vector<std::string> nodes;
  /// It ends at `forever` until the fault has healed.
  Period period;
  /// The other side of a network fault that names one.
  std::vector<std::string> peers;
};

/// What is known of a run so far. The Judge keeps it up to date, and checks read it.
struct Evidence {
  Evidence(const Scenario& declared, std::function<Duration()> harness_time)
      : scenario(declared), clock(std::move(harness_time)) {}
  Evidence(const Evidence&) = delete;

  /// Since time 0, and 0 until then.
  Duration now() const { return time_zero ? clock() - *time_zero : Duration::zero(); }

  const Subscription& subscription(SubscriptionIndex index) const {
    return catalog.subscriptions()[index];
  }
  const GroupSpec& group_of(SubscriptionIndex index) const {
    return scenario.groups[subscription(index).group];
  }
  /// The time that a record's timestamp gives, by which it expires. A guest can choose any.
  Duration date_of(RecordId id) const;
  /// Makes room for what the catalog has gained.
  void grow();

  /// On what follows if a replica copies a log from which tombstones or markers have expired.
  Ruling on_missed_compaction(PartitionIndex partition) const;

  const Scenario& scenario;
  std::function<Duration()> clock;
  std::optional<Duration> time_zero;
  /// By FaultId.
  std::vector<InjectedFault> faults;
  /// Null unless somebody is watching.
  Spectator* spectator = nullptr;

  Catalog catalog{scenario};
  Ledger ledger{catalog, scenario.groups.size()};
  GuestLedger guests;
  ClusterState cluster{scenario.cluster, catalog};
  Agenda agenda{scenario, catalog};
  ReplicaLogs replicas{catalog, agenda};
  Contract contract{scenario, catalog, cluster, agenda};
};

}  // namespace faultline::scenario
