#pragma once

#include <deque>
#include <list>

#include "scenarios/cluster/simulated/hosted_node.hpp"
#include "scenarios/cluster/simulated/outside.hpp"

namespace faultline::scenario {

/// A scenario's nodes on the machines of a simulation. run_for() throws sim::RunFailure.
class SimulatedCluster final : public Cluster {
 public:
  /// `advertised` is empty, or has for each broker where outside clients reach it.
  SimulatedCluster(sim::Simulation& simulation, const Stage& stage,
                   const std::vector<Endpoint>& advertised = {});
  /// Shuts the simulation down, so that no process outlives the stage that it reports to.
  ~SimulatedCluster() override { simulation_.shut_down(); }

  Duration now() const override { return simulation_.now(); }
  void run_for(Duration duration) override;

  void start() override;
  std::optional<std::string> awaited() const override;
  void go() override;
  void admit(Visitor visitor) override;

  bool running(NodeIndex node) const override { return is_outside(node) || nodes_[node].running(); }
  void restart(NodeIndex node) override { nodes_[node].supervisor().restart(); }
  std::function<void()> apply(const Fault& fault, const NodeSet& nodes, const NodeSet& peers,
                              const Missed& missed) override;

  bool at_rest() const override;
  Payload read_log(BrokerId broker, const TopicPartition& partition) const override;

  sim::Usage usage(NodeIndex node) const {
    return is_outside(node) ? sim::Usage() : nodes_[node].machine().usage();
  }

  Outside& outside() { return outside_; }
  /// Whether the broker's machine would refuse a client's connection.
  bool refuses(BrokerId broker) const;

 private:
  using Factory = std::function<std::unique_ptr<Service>(Runtime&)>;

  struct Harm {
    std::vector<sim::Fault> parts;
    /// For a fault on links: adds the parts for these machines of outside clients.
    std::function<void(const sim::Machines&)> extend;
  };

  bool is_outside(NodeIndex node) const { return node == nodes_.size(); }
  void run_errand(Factory factory, std::function<void(const sim::Exit&)> on_exit);
  void on_topics_created(const sim::Exit& exit);

  sim::Machines machines_inside(const NodeSet& nodes) const;
  /// `targets` say which outside clients count.
  sim::Machines machines_outside(const NodeSet& nodes, const std::vector<Target>& targets) const;
  sim::Machines far_ends_outside(const Fault& fault, const NodeSet& peers) const;
  sim::Fault harm_links(const Fault& fault, const sim::Machines& some, const sim::Machines& others);
  void harm_links_outside(const Fault& fault, const NodeSet& nodes, const NodeSet& peers,
                          const sim::Machines& clients, Harm& harm);
  void extend_link_faults(sim::Machine& client);
  std::function<void()> harm_replies(const Fault& fault, const NodeSet& nodes,
                                     const Missed& missed);
  sim::Fault harm_node(const Fault& fault, HostedNode& node);
  sim::Fault kill(HostedNode& node);
  void corrupt(const Fault& fault, NodeIndex broker, const Missed& missed);
  void expire_session_of(NodeIndex broker, const Missed& missed);
  void depose(NodeIndex broker, const Missed& missed);
  void strike_by_errand(NodeIndex node, const Missed& missed, Factory errand);
  void reset_connections(const Fault& fault, const NodeSet& nodes, const NodeSet& peers,
                         const Missed& missed);

  sim::Simulation& simulation_;
  const Stage& stage_;
  /// Where errands run. No fault reaches it.
  sim::Machine& harness_;
  /// Where each broker takes clients.
  std::vector<Endpoint> listeners_;
  ReplyFaults reply_faults_;
  /// All but the one that stands for `outside_`.
  std::deque<HostedNode> nodes_;
  Outside outside_{simulation_, stage_, reply_faults_,
                   [this](sim::Machine& client) { extend_link_faults(client); }};
  /// How creating the topics ended, and when.
  std::optional<sim::Exit> topic_creation_;
  Duration topics_created_at_{};
  int errands_under_way_ = 0;
  /// The faults that are in force.
  std::list<Harm> faults_;
};

}  // namespace faultline::scenario
