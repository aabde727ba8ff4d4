#include "scenarios/cluster/simulated/simulated_cluster.hpp"

#include <algorithm>

#include "scenarios/cluster/errands.hpp"
#include "scenarios/cluster/simulated/deployment.hpp"
#include "scenarios/cluster/simulated/rot.hpp"

namespace faultline::scenario {
namespace {

/// This share of the kills of a node with a disk lands inside a handler, at one of its next few
/// disk calls.
constexpr double kills_at_a_disk_call = 1.0 / 3;
constexpr std::uint64_t furthest_disk_call = 4;

zookeeper::ClientOptions zookeeper_client_options(const ClusterSpec& cluster) {
  return {.servers = zookeeper_servers(cluster),
          .session_timeout = cluster.broker.zookeeper_session_timeout};
}

sim::Fault jump_clock(sim::Machine& machine, Duration by) {
  machine.jump_clock(by);
  return sim::Fault([&machine, by] { machine.jump_clock(-by); });
}

/// The partition that a target such as leader:orders-0 names.
std::optional<TopicPartition> partition_in(const std::vector<Target>& targets) {
  const auto& [kind, name, number] = targets.front();
  const bool names_one =
      kind == TargetKind::leader || kind == TargetKind::follower || kind == TargetKind::followers;
  return names_one && targets.size() == 1 ? std::optional(TopicPartition{name, number})
                                          : std::nullopt;
}

}  // namespace

SimulatedCluster::SimulatedCluster(sim::Simulation& simulation, const Stage& stage,
                                   const std::vector<Endpoint>& advertised)
    : simulation_(simulation),
      stage_(stage),
      harness_(simulation.add_machine(std::string(harness_name))),
      listeners_(bootstrap_servers(stage.scenario.cluster)) {
  if (const auto& host = stage.scenario.cluster.host) simulation.share(*host);
  for (const NodeSpec& spec : lay_out(stage.scenario)) {
    if (spec.kind == TargetKind::outside) continue;
    const NodeIndex index = nodes_.size();
    nodes_.emplace_back(
        simulation, stage, reply_faults_, index, spec,
        index < advertised.size() ? std::optional(advertised[index]) : std::nullopt);
  }
  for (NodeIndex broker = 0; broker < advertised.size(); ++broker) {
    simulation.forward(advertised[broker], listeners_[broker]);
  }
}

void SimulatedCluster::run_for(Duration duration) {
  if (!stage_.lookout.watching() && !stage_.lookout.has_sightings()) {
    return simulation_.run_for(duration);
  }
  simulation_.run_until([this] { return stage_.lookout.has_sightings(); }, duration);
}

void SimulatedCluster::start() {
  for (HostedNode& node : nodes_) {
    if (!node.spec().is_client()) node.supervisor().start();
  }
  run_errand(
      [&scenario = stage_.scenario](Runtime& runtime) {
        return create_topics(runtime, scenario, bootstrap_servers(scenario.cluster));
      },
      [this](const sim::Exit& exit) { on_topics_created(exit); });
}

void SimulatedCluster::on_topics_created(const sim::Exit& exit) {
  topic_creation_ = exit;
  topics_created_at_ = now();
  if (exit.cause != sim::Exit::Cause::clean) return;
  for (HostedNode& node : nodes_) {
    if (node.spec().is_client()) node.supervisor().start();
  }
}

std::optional<std::string> SimulatedCluster::awaited() const {
  const auto late = std::ranges::find_if(nodes_, &HostedNode::awaited);
  if (late != nodes_.end() && !late->spec().is_client()) return late->spec().name;
  if (!topic_creation_) return "the topics";
  if (topic_creation_->cause != sim::Exit::Cause::clean) {
    return "the topics: " + topic_creation_->reason;
  }
  if (late != nodes_.end()) return late->spec().name;
  if (now() < topics_created_at_ + time_for_followers(stage_.scenario)) return "the followers";
  return std::nullopt;
}

void SimulatedCluster::go() {
  for (HostedNode& node : nodes_) node.go();
}

void SimulatedCluster::admit(Visitor visitor) {
  run_errand(
      [this, visitor = std::move(visitor)](Runtime& runtime) {
        return visitor(runtime, bootstrap_servers(stage_.scenario.cluster));
      },
      {});
}

std::function<void()> SimulatedCluster::apply(const Fault& fault, const NodeSet& nodes,
                                              const NodeSet& peers, const Missed& missed) {
  if (fault.kind == FaultKind::expire_session) {
    for (const NodeIndex node : nodes) expire_session_of(node, missed);
    return [] {};
  }
  if (fault.kind == FaultKind::depose) {
    for (const NodeIndex node : nodes) depose(node, missed);
    return [] {};
  }
  if (fault.kind == FaultKind::corrupt) {
    for (const NodeIndex node : nodes) corrupt(fault, node, missed);
    return [] {};
  }
  if (fault.kind == FaultKind::reset_connections) {
    reset_connections(fault, nodes, peers, missed);
    return [] {};
  }
  if (acts_on_replies(fault.kind)) return harm_replies(fault, nodes, missed);
  const auto harm = faults_.emplace(faults_.end());
  if (peers.empty()) {
    for (const NodeIndex node : nodes) harm->parts.push_back(harm_node(fault, nodes_[node]));
  } else {
    harm->parts.push_back(harm_links(fault, machines_inside(nodes), machines_inside(peers)));
    harm->extend = [this, fault, nodes, peers, harm](const sim::Machines& clients) {
      harm_links_outside(fault, nodes, peers, clients, *harm);
    };
    harm->extend(outside_.machines_of({{TargetKind::outside}}));
  }
  return [this, harm, nodes, targets = fault.targets, missed] {
    for (sim::Fault& part : harm->parts) part.heal();
    faults_.erase(harm);
    // It was for outside clients, and none of them ever came.
    if (is_outside(nodes.front()) && outside_.machines_of(targets).empty()) missed(nodes.front());
  };
}

bool SimulatedCluster::refuses(BrokerId broker) const {
  const NodeIndex node = index_of(broker);
  return nodes_[node].machine().refuses(listeners_[node].port);
}

bool SimulatedCluster::at_rest() const {
  return errands_under_way_ == 0 && std::ranges::all_of(nodes_, &HostedNode::at_rest);
}

Payload SimulatedCluster::read_log(BrokerId broker, const TopicPartition& partition) const {
  const sim::Machine& machine = nodes_[index_of(broker)].machine();
  Payload segments;
  for (const std::string& path : segment_paths(machine, partition)) {
    segments.append(machine.read_file_as_written(path));
  }
  return segments;
}

void SimulatedCluster::run_errand(Factory factory, std::function<void(const sim::Exit&)> on_exit) {
  sim::ProcessOptions options = logging_as(harness_name, stage_.options, simulation_);
  options.factory = std::move(factory);
  options.on_exit = std::move(on_exit);
  harness_.add_process(std::string(harness_name), std::move(options)).start();
}

sim::Machines SimulatedCluster::machines_inside(const NodeSet& nodes) const {
  sim::Machines machines;
  for (const NodeIndex node : nodes) {
    if (!is_outside(node)) machines.push_back(&nodes_[node].machine());
  }
  return machines;
}

sim::Machines SimulatedCluster::machines_outside(const NodeSet& nodes,
                                                 const std::vector<Target>& targets) const {
  const bool included = !nodes.empty() && is_outside(nodes.back());
  return included ? outside_.machines_of(targets) : sim::Machines();
}

sim::Machines SimulatedCluster::far_ends_outside(const Fault& fault, const NodeSet& peers) const {
  return machines_outside(
      peers, fault.from.empty() ? std::vector{Target{TargetKind::outside}} : fault.from);
}

/// Outside clients never talk to each other, and there may be too many of them to link each pair.
void SimulatedCluster::harm_links_outside(const Fault& fault, const NodeSet& nodes,
                                          const NodeSet& peers, const sim::Machines& clients,
                                          Harm& harm) {
  const sim::Machines near = machines_outside(nodes, fault.targets);
  const sim::Machines far = far_ends_outside(fault, peers);
  for (sim::Machine* client : clients) {
    sim::Machines to = machines_inside(std::ranges::count(near, client) > 0 ? peers : NodeSet());
    const sim::Machines from =
        machines_inside(std::ranges::count(far, client) > 0 ? nodes : NodeSet());
    if (fault.one_way) {
      harm.parts.push_back(harm_links(fault, from, {client}));
    } else {
      // In one part, so that a link that is named from both ends is harmed once.
      to.insert(to.end(), from.begin(), from.end());
    }
    harm.parts.push_back(harm_links(fault, {client}, to));
  }
}

void SimulatedCluster::extend_link_faults(sim::Machine& client) {
  for (const Harm& harm : faults_) {
    if (harm.extend) harm.extend({&client});
  }
}

std::function<void()> SimulatedCluster::harm_replies(const Fault& fault, const NodeSet& nodes,
                                                     const Missed& missed) {
  std::set<std::string> hosts;
  for (const NodeIndex node : nodes) {
    if (!is_outside(node)) hosts.insert(host_name(nodes_[node].spec()));
  }
  if (names_all_outside(fault.targets)) hosts.emplace(Outside::host);
  return [lift = reply_faults_.add(fault, std::move(hosts)), nodes, missed] {
    const bool struck = lift();
    if (!struck) std::ranges::for_each(nodes, missed);
  };
}

sim::Fault SimulatedCluster::harm_links(const Fault& fault, const sim::Machines& some,
                                        const sim::Machines& others) {
  switch (fault.kind) {
    case FaultKind::network_partition:
      return fault.one_way ? simulation_.partition_one_way(some, others)
                           : simulation_.partition(some, others);
    case FaultKind::slow_network: return simulation_.slow_network(some, others, fault.latency);
    case FaultKind::packet_loss: return simulation_.lose_packets(some, others, fault.probability);
    default: fail_assertion(__FILE__, __LINE__, "not a fault on links");
  }
}

sim::Fault SimulatedCluster::harm_node(const Fault& fault, HostedNode& node) {
  Supervisor& supervisor = node.supervisor();
  switch (fault.kind) {
    case FaultKind::kill: return kill(node);
    case FaultKind::stop: return supervisor.stop();
    case FaultKind::power_loss: return supervisor.lose_power();
    case FaultKind::wipe: return supervisor.wipe();
    case FaultKind::pause: return supervisor.pause();
    case FaultKind::zombie: return supervisor.replace();
    case FaultKind::stall: return node.stall();
    case FaultKind::clock_jump: return jump_clock(node.machine(), fault.by);
    case FaultKind::slow_disk: return node.machine().slow_disk(fault.latency);
    case FaultKind::disk_full: return supervisor.endure(node.machine().fill_disk());
    case FaultKind::disk_error: return supervisor.endure(node.machine().break_disk());
    case FaultKind::perturb:
      return node.machine().perturb(fault.point, fault.probability, fault.latency);
    default: fail_assertion(__FILE__, __LINE__, "not a fault on a node");
  }
}

sim::Fault SimulatedCluster::kill(HostedNode& node) {
  Random random = simulation_.random(fmt::format("kill {} at {}", node.spec().name, now().count()));
  if (!can_hit(FaultKind::disk_error, node.spec().kind) || !random.chance(kills_at_a_disk_call)) {
    return node.supervisor().kill();
  }
  const auto nth = static_cast<int>(1 + random.below(furthest_disk_call));
  return node.supervisor().kill_at_disk_call(nth);
}

void SimulatedCluster::corrupt(const Fault& fault, NodeIndex broker, const Missed& missed) {
  HostedNode& node = nodes_[broker];
  Random random =
      simulation_.random(fmt::format("corrupt {} at {}", node.spec().name, fault.at.count()));
  const auto batch = rot_a_batch(node.machine(), partition_in(fault.targets), random);
  if (!batch) return missed(broker);
  stage_.judge.batch_damaged(BrokerId(node.spec().number), batch->partition, batch->base);
}

void SimulatedCluster::expire_session_of(NodeIndex broker, const Missed& missed) {
  const auto& session = nodes_[broker].session();
  if (!session) return missed(broker);
  zookeeper::ClientOptions options = zookeeper_client_options(stage_.scenario.cluster);
  options.resume = *session;
  strike_by_errand(broker, missed,
                   [options](Runtime& runtime) { return expire_session(runtime, options); });
}

void SimulatedCluster::depose(NodeIndex broker, const Missed& missed) {
  if (broker != index_of(stage_.witness.state().controller())) return missed(broker);
  strike_by_errand(broker, missed, [this](Runtime& runtime) {
    return depose_controller(runtime, zookeeper_client_options(stage_.scenario.cluster));
  });
}

void SimulatedCluster::strike_by_errand(NodeIndex node, const Missed& missed, Factory errand) {
  ++errands_under_way_;
  run_errand(std::move(errand), [this, node, missed](const sim::Exit& exit) {
    --errands_under_way_;
    if (exit.cause != sim::Exit::Cause::clean) missed(node);
  });
}

void SimulatedCluster::reset_connections(const Fault& fault, const NodeSet& nodes,
                                         const NodeSet& peers, const Missed& missed) {
  const sim::Machines some = machines_inside(nodes);
  const sim::Machines others = machines_inside(peers);
  std::size_t count = simulation_.reset_connections(some, others);
  count += simulation_.reset_connections(machines_outside(nodes, fault.targets), others);
  count += simulation_.reset_connections(some, far_ends_outside(fault, peers));
  if (count > 0) return;
  for (const NodeIndex node : nodes) missed(node);
}

}  // namespace faultline::scenario
