#include "scenarios/checks/prospects.hpp"

#include <algorithm>

namespace faultline::scenario {

bool Prospects::can_repair() const {
  return cluster_.zookeeper_has_quorum() &&
         cluster_.health(cluster_.controller()) != Health::hampered;
}

bool Prospects::can_be_led(PartitionIndex partition) const {
  const PartitionView& view = cluster_.partition(partition);
  const auto sound = [&](BrokerId broker) { return cluster_.health(broker) == Health::sound; };
  const bool unclean = evidence_.agenda.of(partition).always_elects_uncleanly;
  // Otherwise the partition may have to wait for a replica that holds more, and never returns.
  return std::ranges::all_of(view.replicas, sound) || std::ranges::any_of(view.isr, sound) ||
         std::ranges::any_of(view.eligible, sound) ||
         (unclean && std::ranges::any_of(view.replicas, sound));
}

const ReplicaLog* Prospects::served_log(PartitionIndex partition) const {
  const BrokerId leader = cluster_.partition(partition).leader;
  if (cluster_.health(leader) != Health::sound) return nullptr;
  const ReplicaLog* log = evidence_.replicas.find(partition, leader);
  return log && log->has_led ? log : nullptr;
}

bool Prospects::has_enough_replicas(PartitionIndex partition) const {
  const auto sound = [&](BrokerId broker) { return cluster_.health(broker) == Health::sound; };
  const std::vector<BrokerId>& replicas = cluster_.partition(partition).replicas;
  return std::ranges::count_if(replicas, sound) >=
         std::min<std::ptrdiff_t>(evidence_.agenda.of(partition).highest_min_isr,
                                  std::ssize(replicas));
}

Health Prospects::health_of_life(std::string_view life) const {
  return cluster_.health(life.substr(0, life.rfind('.')));
}

bool Prospects::can_consume(GroupIndex group) const {
  const GroupSpec& spec = evidence_.scenario.groups[group];
  // A broker that is partly cut off can keep clients on its stale view for ever.
  if (spec.start >= evidence_.scenario.duration || cluster_.any_broker(Health::hampered)) {
    return false;
  }
  const auto holds_it_down = [&](const Operation* operation) {
    return operation->group == spec.name;
  };
  if (!can_write(evidence_.catalog.home_of(group)) ||
      std::ranges::any_of(evidence_.agenda.unfinished(), holds_it_down))
    return false;

  bool any_sound = false;
  for (std::int32_t number = 1; number <= spec.consumers; ++number) {
    const Health member = cluster_.health(fmt::format("{}-{}", spec.name, number));
    // Such a member can keep its partitions without reading them.
    if (member == Health::hampered) return false;
    any_sound |= member == Health::sound;
  }
  return any_sound;
}

bool Prospects::can_write(PartitionIndex partition) const {
  // An internal topic is created only once there are brokers for all its replicas.
  if (!cluster_.partition(partition).epoch.valid()) return !cluster_.any_broker(Health::gone);
  return served_log(partition) && has_enough_replicas(partition);
}

bool Prospects::can_write_everywhere() const {
  if (!can_repair() || cluster_.any_node(Health::hampered)) return false;
  for (PartitionIndex partition = 0; partition < evidence_.catalog.partition_count(); ++partition) {
    if (!evidence_.agenda.of(partition).doomed && !can_write(partition)) return false;
  }
  return true;
}

}  // namespace faultline::scenario
