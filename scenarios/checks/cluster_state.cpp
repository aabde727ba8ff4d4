#include "scenarios/checks/cluster_state.hpp"

#include <charconv>

namespace faultline::scenario {
namespace {

constexpr std::string_view broker_prefix = "broker-";

}  // namespace

Health health_under(const Fault& fault) {
  switch (fault.kind) {
    case FaultKind::kill:
    case FaultKind::stop:
    case FaultKind::power_loss:
    case FaultKind::wipe:
    case FaultKind::stall:
    case FaultKind::pause: return Health::gone;
    case FaultKind::network_partition: return fault.from.empty() ? Health::gone : Health::hampered;
    // A bad disk stops a node only once the node writes to it.
    case FaultKind::disk_full:
    case FaultKind::disk_error:
    case FaultKind::slow_disk:
    case FaultKind::slow_network:
    case FaultKind::perturb:
    case FaultKind::packet_loss: return Health::hampered;
    case FaultKind::drop_response:
    case FaultKind::error_response: return fault.count ? Health::sound : Health::hampered;
    case FaultKind::expire_session:
    case FaultKind::depose:
    case FaultKind::clock_jump:
    case FaultKind::corrupt:
    case FaultKind::zombie:
    case FaultKind::reset_connections: break;
  }
  return Health::sound;
}

std::string broker_node(BrokerId broker) { return fmt::format("{}{}", broker_prefix, broker); }

BrokerId broker_of_node(std::string_view node, const ClusterSpec& cluster) {
  if (!node.starts_with(broker_prefix)) return {};
  std::int32_t number = 0;
  const char* end = node.data() + node.size();
  const bool whole = std::from_chars(node.data() + broker_prefix.size(), end, number).ptr == end;
  return whole && number >= 1 && number <= cluster.all_brokers() ? BrokerId(number) : BrokerId();
}

bool is_zookeeper_node(std::string_view node) { return owner_of_node(node) == "zookeeper"; }

ClusterState::ClusterState(const ClusterSpec& cluster, const Catalog& catalog)
    : cluster_(cluster), catalog_(catalog), partitions_(catalog.partition_count()) {}

void ClusterState::observe(const Event& event) {
  event.match(
      [&](const event::PartitionChanged& change) {
        const auto index = catalog_.find(change.partition);
        if (!index || change.partition_epoch <= partitions_[*index].epoch) return;
        partitions_[*index] = {change.partition_epoch, change.leader, change.replicas, change.isr,
                               change.eligible};
      },
      [&](const event::ControllerElected& election) {
        if (election.epoch < controller_epoch_) return;
        controller_ = election.broker;
        controller_epoch_ = election.epoch;
      });
}

void ClusterState::fault_applied(const Fault& fault, const std::string& node) {
  if (fault.lasts < forever) return;
  const Health left = std::max(health(node), health_under(fault));
  if (left == Health::sound) return;
  impaired_nodes_[node] = left;
  const BrokerId broker = broker_of_node(node, cluster_);
  if (broker.valid()) impaired_brokers_[broker] = left;
}

Health ClusterState::health(std::string_view node) const {
  if (among(retired_, broker_of_node(node, cluster_))) return Health::gone;
  const auto found = impaired_nodes_.find(node);
  return found == impaired_nodes_.end() ? Health::sound : found->second;
}

Health ClusterState::health(BrokerId broker) const {
  if (!broker.valid() || among(retired_, broker)) return Health::gone;
  const auto found = impaired_brokers_.find(broker);
  return found == impaired_brokers_.end() ? Health::sound : found->second;
}

bool ClusterState::any_broker(Health state) const {
  return std::ranges::any_of(impaired_brokers_,
                             [&](const auto& broker) { return broker.second == state; });
}

bool ClusterState::any_node(Health state) const {
  return std::ranges::any_of(impaired_nodes_,
                             [&](const auto& node) { return node.second == state; });
}

bool ClusterState::zookeeper_has_quorum() const {
  const auto impaired = std::ranges::count_if(
      impaired_nodes_, [](const auto& node) { return is_zookeeper_node(node.first); });
  return 2 * (cluster_.zookeepers - impaired) > cluster_.zookeepers;
}

}  // namespace faultline::scenario
