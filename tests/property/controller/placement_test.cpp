#include "core/controller/placement.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <set>

namespace faultline::controller {
namespace {

RC_GTEST_PROP(Placement, SpreadsReplicasOverRacksAndLeadersOverBrokers, ()) {
  const auto broker_count = *rc::gen::inRange<std::size_t>(1, 13);
  std::vector<wire::BrokerInfo> brokers;
  std::set<std::string> racks;
  for (std::size_t i = 0; i < broker_count; ++i) {
    const std::string rack(1, *rc::gen::element('a', 'b', 'c', 'd'));
    brokers.push_back({.id = BrokerId(static_cast<std::int32_t>(i)), .rack = rack});
    racks.insert(rack);
  }
  const auto replication_factor = *rc::gen::inRange<std::size_t>(1, broker_count + 1);
  const auto rounds = *rc::gen::inRange<std::size_t>(1, 4);
  const auto start = *rc::gen::inRange<std::size_t>(0, broker_count);

  std::map<BrokerId, std::size_t> leaderships;
  for (const auto& replicas :
       place_replicas(brokers, rounds * broker_count, replication_factor, start)) {
    ++leaderships[replicas.front()];
    std::set<std::string> racks_used;
    for (const BrokerId replica : replicas) racks_used.insert(brokers.at(replica.value).rack);
    RC_ASSERT(std::set(replicas.begin(), replicas.end()).size() == replication_factor);
    RC_ASSERT(racks_used.size() == std::min(replication_factor, racks.size()));
  }
  for (const auto& broker : brokers) RC_ASSERT(leaderships[broker.id] == rounds);
}

}  // namespace
}  // namespace faultline::controller
