#include "scenarios/cluster/simulated/deployment.hpp"

#include "scenarios/model/spellings.hpp"

namespace faultline::scenario {
namespace {

constexpr std::uint16_t client_port = 9092;
constexpr std::uint16_t inter_broker_port = 9093;
constexpr std::uint16_t zookeeper_client_port = 2181;
constexpr std::uint16_t zookeeper_peer_port = 2888;

std::vector<Endpoint> endpoints_of(TargetKind kind, std::int32_t count, std::uint16_t port) {
  std::vector<Endpoint> endpoints;
  for (std::int32_t id = 1; id <= count; ++id) {
    endpoints.push_back({to_string(Target{kind, "", id}), port});
  }
  return endpoints;
}

}  // namespace

std::string host_name(const NodeSpec& node) {
  if (!node.is_client()) return node.name;
  return fmt::format("{}.{}", node.name, name_in(target_kinds, node.kind));
}

sim::NetworkProfile network_profile(const NetworkSpec& network) {
  return {.latency = network.latency,
          .cross_rack_latency = network.cross_rack_latency,
          .jitter = network.jitter,
          .bandwidth = static_cast<std::uint64_t>(network.bytes_per_s),
          .rack_latencies = network.rack_latencies};
}

sim::DiskProfile disk_profile(const ClusterSpec& cluster) {
  const DiskSpec& disk = cluster.disk;
  sim::DiskProfile profile{.sync_latency = disk.sync_latency,
                           .seek_latency = disk.seek_latency,
                           .bandwidth = static_cast<std::uint64_t>(disk.bytes_per_s),
                           .capacity = static_cast<std::uint64_t>(disk.capacity_bytes)};
  if (cluster.host) profile.cache_size = cluster.host->cache_size / cluster.brokers;
  return profile;
}

std::vector<Endpoint> bootstrap_servers(const ClusterSpec& cluster) {
  return endpoints_of(TargetKind::broker, cluster.all_brokers(), client_port);
}

std::vector<Endpoint> zookeeper_servers(const ClusterSpec& cluster) {
  return endpoints_of(TargetKind::zookeeper, cluster.zookeepers, zookeeper_client_port);
}

BrokerSettings broker_settings(const ClusterSpec& cluster, const NodeSpec& node) {
  BrokerSettings settings = cluster.broker;
  settings.broker_id = BrokerId(node.number);
  settings.broker_rack = node.rack;
  settings.log_dir = broker_log_dir;
  settings.listener = settings.advertised_listener = {node.name, client_port};
  settings.inter_broker_listener = {node.name, inter_broker_port};
  settings.advertised_inter_broker_listener = settings.inter_broker_listener;
  settings.zookeeper_connect = zookeeper_servers(cluster);
  return settings;
}

ZooKeeperSettings zookeeper_settings(const ClusterSpec& cluster, const NodeSpec& node) {
  ZooKeeperSettings settings = cluster.zookeeper;
  settings.id = node.number;
  settings.data_dir = "/zookeeper";
  settings.client_endpoint = {node.name, zookeeper_client_port};
  std::int32_t id = 0;
  for (const Endpoint& peer :
       endpoints_of(TargetKind::zookeeper, cluster.zookeepers, zookeeper_peer_port)) {
    settings.peers.push_back({++id, peer});
  }
  return settings;
}

}  // namespace faultline::scenario
