#include "chaos/budget.hpp"

#include "scenarios/cluster/layout.hpp"
#include "scenarios/model/points.hpp"

namespace faultline::chaos {

using scenario::Target;
using scenario::TargetKind;

Tier tier_of(const Target& target) {
  switch (target.kind) {
    case TargetKind::zookeeper:
    case TargetKind::zookeeper_leader: return Tier::zookeepers;
    case TargetKind::producer:
    case TargetKind::pipeline:
    case TargetKind::process:
    case TargetKind::client:
    case TargetKind::outside:
    case TargetKind::consumer: return Tier::clients;
    default: return Tier::brokers;
  }
}

Tier tier_that_runs(std::string_view point) {
  if (point.starts_with("broker.")) return Tier::brokers;
  return point.starts_with("zookeeper.") ? Tier::zookeepers : Tier::clients;
}

std::vector<std::string_view> points_of(Tier tier) {
  std::vector<std::string_view> points;
  for (const std::string_view point : scenario::perturbation_points()) {
    if (tier_that_runs(point) == tier) points.push_back(point);
  }
  return points;
}

std::vector<Target> single_targets(const Target& target, const scenario::Scenario& scenario) {
  const scenario::ClusterSpec& cluster = scenario.cluster;
  std::vector<Target> singles;
  const auto add_servers = [&](TargetKind kind, std::int32_t count) {
    for (std::int32_t id = 1; id <= count; ++id) {
      if (target.kind == TargetKind::rack && rack_of(cluster, id) != target.name) continue;
      singles.push_back({.kind = kind, .number = id});
    }
  };
  switch (target.kind) {
    case TargetKind::brokers: add_servers(TargetKind::broker, cluster.all_brokers()); break;
    case TargetKind::zookeepers: add_servers(TargetKind::zookeeper, cluster.zookeepers); break;
    case TargetKind::rack:
      add_servers(TargetKind::broker, cluster.all_brokers());
      add_servers(TargetKind::zookeeper, cluster.zookeepers);
      break;
    case TargetKind::followers:
      singles.assign(scenario.find_topic(target.name)->replication_factor - 1,
                     {TargetKind::follower, target.name, target.number});
      break;
    case TargetKind::clients:
      for (const auto& spec : scenario.producers)
        singles.push_back({TargetKind::producer, spec.name});
      for (const auto& spec : scenario.groups) singles.push_back(spec.member());
      for (const auto& spec : scenario.processes)
        singles.push_back({TargetKind::process, spec.name});
      if (scenario.served) singles.push_back({TargetKind::outside});
      break;
    default: singles.push_back(target);
  }
  return singles;
}

void Budget::spend(const Target& target, Duration from, Duration to) {
  if (tier_of(target) != Tier::clients) outages_.push_back({target, from, to});
}

bool Budget::allows(const Target& target, Duration from, Duration to) const {
  if (tier_of(target) == Tier::clients) return true;
  const bool by_number = target.kind == TargetKind::broker || target.kind == TargetKind::zookeeper;
  std::int32_t down = 0;
  for (const Outage& outage : outages_) {
    if (outage.to < from || outage.from > to || tier_of(outage.target) != tier_of(target)) continue;
    if (by_number && outage.target == target) return false;
    ++down;
  }
  return down < max_down_;
}

void Budget::advance_to(Duration time) {
  std::erase_if(outages_, [&](const Outage& outage) { return outage.to < time; });
}

}  // namespace faultline::chaos
