#pragma once

#include <map>

#include "core/client/broker_connection.hpp"
#include "core/replication/cluster_image.hpp"

namespace faultline::transaction {

/// A connection to each broker that is asked for, this one included. A broker serves a connection
/// one request at a time, so each kind of request has a set of its own.
class Peers {
 public:
  /// `cluster` has to outlive it.
  Peers(Runtime& runtime, const replication::ClusterImage& cluster, std::string client_id)
      : runtime_(runtime), cluster_(cluster), settings_{.client_id = std::move(client_id)} {}

  /// Null for a broker that is not live.
  client::BrokerConnection* connection(BrokerId broker) {
    const wire::BrokerInfo* info = cluster_.broker(broker);
    if (info == nullptr) return nullptr;
    auto& found =
        connections_.try_emplace(broker, runtime_, info->for_brokers, settings_).first->second;
    found.move_to(info->for_brokers);
    return &found;
  }

 private:
  Runtime& runtime_;
  const replication::ClusterImage& cluster_;
  ClientSettings settings_;
  std::map<BrokerId, client::BrokerConnection> connections_;
};

}  // namespace faultline::transaction
