#include "scenarios/cluster/aim.hpp"

#include <algorithm>
#include <set>

namespace faultline::scenario {

Impact Aim::impact_of(const Fault& fault, Random& random, const NodeSet& subject) const {
  NodeSet hit = resolve(fault.targets, subject, random);
  std::erase_if(hit, [&](NodeIndex node) { return !can_hit(fault.kind, nodes_[node].kind); });
  // Stored bytes can be damaged while their broker is down.
  if (is_instant(fault.kind) && fault.kind != FaultKind::corrupt)
    hit = those_running(std::move(hit));
  if (fault.kind == FaultKind::zombie) hit = those_running(std::move(hit));
  NodeSet peers = peers_of(fault, hit, subject, random);
  if (fault.kind == FaultKind::network_partition && peers.empty()) return {};
  return {std::move(hit), std::move(peers)};
}

NodeSet Aim::peers_of(const Fault& fault, const NodeSet& hit, const NodeSet& subject,
                      Random& random) const {
  const auto everyone = [&] { return all_that([](const NodeSpec&) { return true; }); };
  switch (fault.kind) {
    case FaultKind::slow_network:
    case FaultKind::packet_loss:
    case FaultKind::reset_connections: return everyone();
    case FaultKind::network_partition: {
      NodeSet peers = fault.from.empty() ? everyone() : resolve(fault.from, subject, random);
      // Several targets are cut off from each other only if `from` names them too.
      if (fault.from.empty() || hit.size() == 1) {
        std::erase_if(peers, [&](NodeIndex node) { return std::ranges::binary_search(hit, node); });
      }
      return peers;
    }
    default: return {};
  }
}

NodeSet Aim::resolve(const std::vector<Target>& targets, const NodeSet& subject,
                     Random& random) const {
  std::set<NodeIndex> found;
  for (const Target& target : targets) {
    const NodeSet nodes = target.kind == TargetKind::subject ? subject : resolve(target, random);
    found.insert(nodes.begin(), nodes.end());
  }
  return {found.begin(), found.end()};
}

NodeSet Aim::resolve(const Target& target, Random& random) const {
  using enum TargetKind;
  switch (target.kind) {
    case broker:
    case zookeeper: return server(target.kind, target.number);
    case leader:
    case coordinator: return those_running(server(broker, partition_of(target).leader.value));
    case transaction_coordinator: {
      const ProducerSpec& writer = *scenario_.find_writer(target.name);
      const auto instance = static_cast<std::int32_t>(1 + random.below(writer.count));
      const PartitionIndex home = witness_.catalog().home_of(writer, instance);
      return those_running(server(broker, witness_.state().partition(home).leader.value));
    }
    case follower: return one_of(followers_of(partition_of(target)), random);
    case followers: return followers_of(partition_of(target));
    case controller: return those_running(server(broker, witness_.state().controller().value));
    case zookeeper_leader: return those_running(server(zookeeper, witness_.zookeeper_leader()));
    case producer:
    case pipeline:
    case process:
    case consumer: {
      const auto is_instance = [&](const NodeSpec& node) {
        return node.kind == target.kind && node.owner == target.name;
      };
      return one_of(all_that(is_instance), random);
    }
    case client: {
      const NodeSet own =
          all_that([&](const NodeSpec& node) { return node.client_id == target.name; });
      return own.empty() ? resolve({outside}, random) : own;
    }
    case outside: return all_that([](const NodeSpec& node) { return node.kind == outside; });
    case rack: return all_that([&](const NodeSpec& node) { return node.rack == target.name; });
    case brokers: return all_that([](const NodeSpec& node) { return node.kind == broker; });
    case zookeepers: return all_that([](const NodeSpec& node) { return node.kind == zookeeper; });
    case clients: return all_that(&NodeSpec::is_client);
    case subject: break;
  }
  return {};
}

NodeSet Aim::all_that(const std::function<bool(const NodeSpec&)>& matches) const {
  NodeSet found;
  for (NodeIndex node = 0; node < nodes_.size(); ++node) {
    if (matches(nodes_[node])) found.push_back(node);
  }
  return found;
}

NodeSet Aim::server(TargetKind kind, std::int32_t number) const {
  return all_that([&](const NodeSpec& node) { return node.kind == kind && node.number == number; });
}

NodeSet Aim::those_running(NodeSet nodes) const {
  std::erase_if(nodes, [&](NodeIndex node) { return !running_(node); });
  return nodes;
}

NodeSet Aim::one_of(const NodeSet& nodes, Random& random) const {
  const NodeSet up = those_running(nodes);
  const NodeSet& choices = up.empty() ? nodes : up;
  return choices.empty() ? NodeSet() : NodeSet{choices[random.below(choices.size())]};
}

PartitionView Aim::partition_of(const Target& target) const {
  const Catalog& catalog = witness_.catalog();
  const auto index = target.kind == TargetKind::coordinator
                         ? catalog.home_of(target.name)
                         : catalog.find({target.name, target.number});
  return index ? witness_.state().partition(*index) : PartitionView();
}

NodeSet Aim::followers_of(const PartitionView& partition) const {
  NodeSet found;
  for (const BrokerId replica : partition.replicas) {
    if (replica != partition.leader) found.push_back(index_of(replica));
  }
  return found;
}

}  // namespace faultline::scenario
