#pragma once

#include <string>
#include <vector>

#include "core/host/descriptor.hpp"
#include "scenarios/cluster/layout.hpp"

namespace faultline::scenario {

/// A new directory under $TMPDIR. Throws if none can be made.
std::string make_scratch_directory();

/// The loopback ports and the directories of a real run. The ports stay reserved for as long as
/// this lasts, so that a server that has been down finds its own again.
class Site {
 public:
  explicit Site(const ClusterSpec& cluster);

  std::string directory_of(const std::string& server) const { return directory_ + '/' + server; }
  const std::vector<Endpoint>& bootstrap_servers() const { return listeners_; }
  BrokerSettings broker_settings(const NodeSpec& node) const;
  ZooKeeperSettings zookeeper_settings(const NodeSpec& node) const;

 private:
  std::vector<Endpoint> reserve(std::int32_t count);

  const ClusterSpec& cluster_;
  std::vector<host::Descriptor> reservations_;
  std::vector<Endpoint> listeners_;
  std::vector<Endpoint> inter_broker_listeners_;
  std::vector<Endpoint> zookeeper_clients_;
  std::vector<Endpoint> zookeeper_peers_;
  std::string directory_;
};

}  // namespace faultline::scenario
