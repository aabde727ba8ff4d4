#include "scenarios/cluster/simulated/gauge.hpp"

#include <algorithm>

namespace faultline::scenario {
namespace {

sim::Usage used_since(const sim::Usage& before, sim::Usage now) {
  std::ranges::transform(now.work.values, before.work.values, now.work.values.begin(),
                         std::minus());
  now.cpu -= before.cpu;
  now.disk -= before.disk;
  now.sending -= before.sending;
  now.receiving -= before.receiving;
  now.bytes_appended -= before.bytes_appended;
  return now;
}

}  // namespace

Gauge::Gauge(const Scenario& scenario, const sim::Simulation& simulation,
             const SimulatedCluster& cluster)
    : scenario_(scenario),
      simulation_(simulation),
      cluster_(cluster),
      nodes_(lay_out(scenario)),
      began_(simulation.now()),
      bytes_sent_(simulation.bytes_sent()),
      cross_rack_bytes_(simulation.cross_rack_bytes()) {
  for (NodeIndex node = 0; node < nodes_.size(); ++node) machines_.push_back(cluster.usage(node));
}

std::vector<sim::Usage> Gauge::by_node() const {
  std::vector<sim::Usage> used;
  for (NodeIndex node = 0; node < nodes_.size(); ++node) {
    used.push_back(used_since(machines_[node], cluster_.usage(node)));
  }
  return used;
}

Usage Gauge::summary() const {
  const std::vector<sim::Usage> used = by_node();
  const std::optional<SharedHost>& host = scenario_.cluster.host;
  Usage usage{.network_bytes = simulation_.bytes_sent() - bytes_sent_,
              .cross_rack_bytes = simulation_.cross_rack_bytes() - cross_rack_bytes_};
  const auto add = [&](std::string node, Resource resource, Duration busy) {
    const double share = to_seconds(busy) / to_seconds(simulation_.now() - began_);
    const auto permille = static_cast<std::int32_t>(std::clamp(share, 0.0, 1.0) * 1000);
    const auto place =
        std::ranges::upper_bound(usage.loads, permille, std::greater(), &Load::busy_permille);
    usage.loads.insert(place, {std::move(node), resource, permille});
  };
  const auto add_busiest = [&](Resource resource, Duration sim::Usage::* busy) {
    const auto busiest = std::ranges::max_element(used, {}, busy);
    const bool shared = host && resource == Resource::disk;
    add(shared ? "host" : nodes_[busiest - used.begin()].name, resource, (*busiest).*busy);
  };

  Duration cpu{};
  for (const sim::Usage& node : used) {
    cpu += node.cpu;
    usage.disk_bytes += node.bytes_appended;
  }
  if (host) add("host", Resource::cores, cpu / host->cores);
  add_busiest(Resource::cpu, &sim::Usage::cpu);
  add_busiest(Resource::disk, &sim::Usage::disk);
  add_busiest(Resource::network_out, &sim::Usage::sending);
  add_busiest(Resource::network_in, &sim::Usage::receiving);
  return usage;
}

}  // namespace faultline::scenario
