#pragma once

#include <functional>
#include <optional>

#include "scenarios/checks/catalog.hpp"
#include "scenarios/checks/cluster_state.hpp"
#include "scenarios/checks/contract.hpp"
#include "scenarios/checks/ledger.hpp"
#include "scenarios/checks/outages.hpp"
#include "scenarios/checks/replica_logs.hpp"

namespace faultline::scenario {

struct InjectedFault {
  Fault fault;
  std::vector<std::string> nodes;
  /// It ends at `forever` until the fault has healed.
  Period period;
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

  const Scenario& scenario;
  std::function<Duration()> clock;
  std::optional<Duration> time_zero;
  /// By FaultId.
  std::vector<InjectedFault> faults;

  Catalog catalog{scenario};
  Ledger ledger{catalog, scenario.groups.size()};
  ClusterState cluster{scenario.cluster, catalog};
  ReplicaLogs replicas{catalog};
  Contract contract{scenario, catalog, cluster};
};

}  // namespace faultline::scenario
