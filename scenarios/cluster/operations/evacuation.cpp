#include "scenarios/cluster/operations/evacuation.hpp"

#include <algorithm>
#include <map>

#include "scenarios/cluster/layout.hpp"

namespace faultline::scenario {

client::Admin::Targets plan_evacuation(BrokerId leaving, const std::vector<BrokerId>& brokers,
                                       const client::Admin::TopicDescriptions& topics,
                                       const ClusterSpec& cluster) {
  std::map<BrokerId, std::int64_t> load;
  for (const auto& topic : topics) {
    for (const auto& partition : topic.partitions) {
      for (const BrokerId replica : partition.replica_nodes) ++load[replica];
    }
  }
  const auto drawback = [&](BrokerId broker) {
    return std::pair(rack_of(cluster, broker.value) != rack_of(cluster, leaving.value),
                     load[broker]);
  };

  client::Admin::Targets targets;
  for (const auto& topic : topics) {
    for (const auto& partition : topic.partitions) {
      std::vector<BrokerId> replicas = partition.replica_nodes;
      const auto vacated = std::ranges::find(replicas, leaving);
      if (vacated == replicas.end()) continue;
      std::vector<BrokerId> free = brokers;
      std::erase_if(free,
                    [&](BrokerId broker) { return std::ranges::count(replicas, broker) > 0; });
      if (free.empty()) {
        replicas.erase(vacated);
      } else {
        *vacated = std::ranges::min(free, {}, drawback);
        ++load[*vacated];
      }
      targets[{topic.name.value_or(""), partition.partition_index}] =
          wire::BrokerIds(replicas.begin(), replicas.end());
    }
  }
  return targets;
}

}  // namespace faultline::scenario
