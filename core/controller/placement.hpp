#pragma once

#include <vector>

#include "core/wire/cluster.hpp"

namespace faultline::controller {

/// The replicas of each partition, preferred leader first. Leaders go round the brokers from
/// `start`, followers vary from round to round so that a failed broker's load spreads, and no rack
/// gets a second replica of a partition while another has none.
///
/// Needs at least `replication_factor` brokers.
std::vector<wire::BrokerIds> place_replicas(const std::vector<wire::BrokerInfo>& brokers,
                                            std::size_t partitions, std::size_t replication_factor,
                                            std::size_t start);

/// The replicas of partitions [first, end) of a topic whose partition 0 prefers `first_leader`. The
/// leaders go on round the brokers from where the earlier partitions' stopped.
std::vector<wire::BrokerIds> extend_placement(const std::vector<wire::BrokerInfo>& brokers,
                                              BrokerId first_leader, std::size_t first,
                                              std::size_t end, std::size_t replication_factor);

}  // namespace faultline::controller
