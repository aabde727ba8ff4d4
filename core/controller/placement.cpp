#include "core/controller/placement.hpp"

#include <algorithm>
#include <map>

#include "core/runtime/assert.hpp"

namespace faultline::controller {
namespace {

struct Seat {
  BrokerId broker;
  std::size_t rack;
};

using Racks = std::map<std::string, wire::BrokerIds>;

Racks racks_of(const std::vector<wire::BrokerInfo>& brokers) {
  Racks racks;
  for (const auto& broker : brokers) racks[broker.rack].push_back(broker.id);
  return racks;
}

/// The first broker of each rack, then the second of each, and so on.
std::vector<Seat> alternate_racks(const Racks& racks) {
  std::vector<Seat> ring;
  for (std::size_t row = 0;; ++row) {
    const std::size_t seated = ring.size();
    std::size_t rack = 0;
    for (const auto& [name, members] : racks) {
      if (row < members.size()) ring.push_back({members[row], rack});
      ++rack;
    }
    if (ring.size() == seated) return ring;
  }
}

wire::BrokerIds place_partition(const std::vector<Seat>& ring, std::size_t rack_count,
                                std::size_t leader, std::size_t shift, std::size_t size) {
  wire::BrokerIds replicas{ring[leader].broker};
  std::vector<int> rack_load(rack_count);
  ++rack_load[ring[leader].rack];
  const std::size_t others = ring.size() - 1;
  while (replicas.size() < size) {
    const Seat* best = nullptr;
    for (std::size_t step = 0; step < others; ++step) {
      const Seat& seat = ring[(leader + 1 + (shift + step) % others) % ring.size()];
      if (wire::contains(replicas, seat.broker)) continue;
      if (best == nullptr || rack_load[seat.rack] < rack_load[best->rack]) best = &seat;
    }
    replicas.push_back(best->broker);
    ++rack_load[best->rack];
  }
  return replicas;
}

}  // namespace

std::vector<wire::BrokerIds> place_replicas(const std::vector<wire::BrokerInfo>& brokers,
                                            std::size_t partitions, std::size_t replication_factor,
                                            std::size_t start) {
  FAULTLINE_ASSERT(0 < replication_factor && replication_factor <= brokers.size(),
                   "{} replicas on {} brokers", replication_factor, brokers.size());
  const Racks racks = racks_of(brokers);
  const std::vector<Seat> ring = alternate_racks(racks);

  std::vector<wire::BrokerIds> placement;
  for (std::size_t partition = 0; partition < partitions; ++partition) {
    const std::size_t leader = (start + partition) % ring.size();
    const std::size_t shift = (start + partition / ring.size()) * racks.size();
    placement.push_back(place_partition(ring, racks.size(), leader, shift, replication_factor));
  }
  return placement;
}

std::vector<wire::BrokerIds> extend_placement(const std::vector<wire::BrokerInfo>& brokers,
                                              BrokerId first_leader, std::size_t first,
                                              std::size_t end, std::size_t replication_factor) {
  const std::vector<Seat> ring = alternate_racks(racks_of(brokers));
  const auto start = std::ranges::find(ring, first_leader, &Seat::broker) - ring.begin();
  auto placement = place_replicas(brokers, end, replication_factor, start);
  placement.erase(placement.begin(), placement.begin() + static_cast<std::ptrdiff_t>(first));
  return placement;
}

}  // namespace faultline::controller
