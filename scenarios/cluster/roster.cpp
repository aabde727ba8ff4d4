#include "scenarios/cluster/roster.hpp"

namespace faultline::scenario {

Roster::Roster(const ClusterSpec& spec, Cluster& cluster) : spec_(spec), cluster_(cluster) {
  for (int id = spec.brokers + 1; id <= spec.all_brokers(); ++id) retire(BrokerId(id));
}

void Roster::stand_down(NodeIndex node) {
  releases_[node] = cluster_.apply({.kind = FaultKind::stop}, {node}, {}, {});
}

void Roster::call_up(NodeIndex node) { releases_.extract(node).mapped()(); }

void Roster::commission(BrokerId broker) {
  absent_.erase(index_of(broker));
  call_up(index_of(broker));
}

void Roster::retire(BrokerId broker) {
  absent_.insert(index_of(broker));
  stand_down(index_of(broker));
}

std::vector<BrokerId> Roster::brokers_in_service() const {
  std::vector<BrokerId> brokers;
  for (BrokerId broker(1); broker.value <= spec_.all_brokers(); broker = broker.next()) {
    if (!is_absent(index_of(broker))) brokers.push_back(broker);
  }
  return brokers;
}

}  // namespace faultline::scenario
