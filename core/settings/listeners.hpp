#pragma once

#include "core/settings/broker_settings.hpp"
#include "core/settings/node_file.hpp"

namespace faultline {

/// Turns Kafka's named listeners into a broker's two: one for clients and one for brokers.
///
/// KRaft's controller listeners are not opened. Of two others, the inter-broker one serves brokers.
/// A lone one serves clients, and brokers get a port that the system picks, which they learn from
/// ZooKeeper. A listener with no host is on loopback unless it is advertised beyond that.
///
/// Read zookeeper.connect into `broker` first.
void read_listeners(NodeFile& file, BrokerSettings& broker);

}  // namespace faultline
