#include "scenarios/real/site.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdlib>
#include <filesystem>

namespace faultline::scenario {

std::string make_scratch_directory() {
  std::string path = std::filesystem::temp_directory_path() / "faultline-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw std::system_error(host::last_error(), "cannot make " + path);
  }
  return path;
}

Site::Site(const ClusterSpec& cluster)
    : cluster_(cluster),
      listeners_(reserve(cluster.all_brokers())),
      inter_broker_listeners_(reserve(cluster.all_brokers())),
      zookeeper_clients_(reserve(cluster.zookeepers)),
      zookeeper_peers_(reserve(cluster.zookeepers)),
      directory_(make_scratch_directory()) {}

BrokerSettings Site::broker_settings(const NodeSpec& node) const {
  BrokerSettings settings = cluster_.broker;
  settings.broker_id = BrokerId(node.number);
  settings.broker_rack = node.rack;
  settings.log_dir = directory_of(node.name);
  settings.listener = settings.advertised_listener = listeners_[node.number - 1];
  settings.inter_broker_listener = inter_broker_listeners_[node.number - 1];
  settings.advertised_inter_broker_listener = settings.inter_broker_listener;
  settings.zookeeper_connect = zookeeper_clients_;
  return settings;
}

ZooKeeperSettings Site::zookeeper_settings(const NodeSpec& node) const {
  ZooKeeperSettings settings = cluster_.zookeeper;
  settings.id = node.number;
  settings.data_dir = directory_of(node.name);
  settings.client_endpoint = zookeeper_clients_[node.number - 1];
  for (std::int32_t id = 1; const Endpoint& peer : zookeeper_peers_) {
    settings.peers.push_back({id++, peer});
  }
  return settings;
}

/// A socket that is bound and does not listen refuses connections, keeps the port from being handed
/// out, and lets a server with SO_REUSEADDR listen there.
std::vector<Endpoint> Site::reserve(std::int32_t count) {
  std::vector<Endpoint> endpoints;
  while (std::ssize(endpoints) < count) {
    const int socket = reservations_.emplace_back(::socket(AF_INET, SOCK_STREAM, 0)).number();
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const int on = 1;
    if (socket < 0 || bind(socket, generic, size) < 0 || getsockname(socket, generic, &size) < 0 ||
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0) {
      throw std::system_error(host::last_error(), "cannot reserve a port");
    }
    endpoints.push_back({"127.0.0.1", ntohs(address.sin_port)});
  }
  return endpoints;
}

}  // namespace faultline::scenario
