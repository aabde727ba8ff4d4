#include "scenarios/cluster/layout.hpp"

namespace faultline::scenario {

std::vector<NodeSpec> lay_out(const Scenario& scenario) {
  const ClusterSpec& cluster = scenario.cluster;
  std::vector<NodeSpec> nodes;
  const auto add_servers = [&](TargetKind kind, std::int32_t count) {
    for (std::int32_t id = 1; id <= count; ++id) {
      nodes.push_back({kind, id, "", to_string(Target{kind, "", id}), rack_of(cluster, id)});
    }
  };
  const auto add_clients = [&](TargetKind kind, const auto& spec, std::int32_t count) {
    for (std::int32_t instance = 1; instance <= count; ++instance) {
      nodes.push_back({kind, instance, spec.name, fmt::format("{}-{}", spec.name, instance),
                       spec.rack.empty() ? rack_of(cluster, instance) : spec.rack});
    }
  };
  add_servers(TargetKind::broker, cluster.brokers);
  add_servers(TargetKind::zookeeper, cluster.zookeepers);
  for (const ProducerSpec& producer : scenario.producers) {
    add_clients(TargetKind::producer, producer, producer.count);
  }
  for (const GroupSpec& group : scenario.groups) {
    add_clients(TargetKind::consumer, group, group.consumers);
  }
  return nodes;
}

}  // namespace faultline::scenario
