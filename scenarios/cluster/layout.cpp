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
  const auto add_clients = [&](TargetKind kind, const auto& spec, std::int32_t count,
                               const std::string& client_id) {
    for (std::int32_t instance = 1; instance <= count; ++instance) {
      const std::string name = fmt::format("{}-{}", spec.name, instance);
      nodes.push_back({kind, instance, spec.name, name,
                       spec.rack.empty() ? rack_of(cluster, instance) : spec.rack,
                       client_id.empty() ? name : client_id});
    }
  };
  add_servers(TargetKind::broker, cluster.all_brokers());
  add_servers(TargetKind::zookeeper, cluster.zookeepers);
  for (const ProducerSpec& producer : scenario.producers) {
    add_clients(TargetKind::producer, producer, producer.count, producer.settings.client_id);
  }
  for (const GroupSpec& group : scenario.groups) {
    add_clients(group.member().kind, group, group.consumers, group.settings.client_id);
  }
  for (const ProcessSpec& process : scenario.processes) {
    add_clients(TargetKind::process, process, process.count, "");
  }
  if (scenario.served) nodes.push_back({TargetKind::outside, 1, "", "outside"});
  return nodes;
}

}  // namespace faultline::scenario
