#pragma once

#include <deque>
#include <list>

#include "scenarios/cluster/simulated/hosted_node.hpp"

namespace faultline::scenario {

/// A scenario's nodes on the machines of a simulation. run_for() throws sim::RunFailure.
class SimulatedCluster final : public Cluster {
 public:
  SimulatedCluster(sim::Simulation& simulation, const Stage& stage);
  /// Shuts the simulation down, so that no process outlives the stage that it reports to.
  ~SimulatedCluster() override { simulation_.shut_down(); }

  Duration now() const override { return simulation_.now(); }
  void run_for(Duration duration) override;

  void start() override;
  std::optional<std::string> awaited() const override;
  void go() override;

  bool running(NodeIndex node) const override { return nodes_[node].running(); }
  void restart(NodeIndex node) override { nodes_[node].supervisor().restart(); }
  std::function<void()> apply(const Fault& fault, const NodeSet& nodes, const NodeSet& peers,
                              const Missed& missed) override;

  bool at_rest() const override;
  Payload read_log(BrokerId broker, const TopicPartition& partition) const override;

 private:
  using Factory = std::function<std::unique_ptr<Service>(Runtime&)>;

  void run_errand(Factory factory, std::function<void(const sim::Exit&)> on_exit);
  void on_topics_created(const sim::Exit& exit);

  sim::Machines machines_of(const NodeSet& nodes) const;
  sim::Fault harm_links(const Fault& fault, const sim::Machines& some, const sim::Machines& others);
  sim::Fault harm_node(const Fault& fault, HostedNode& node);
  sim::Fault kill(HostedNode& node);
  void corrupt(const Fault& fault, NodeIndex broker, const Missed& missed);
  void expire_session_of(NodeIndex broker, const Missed& missed);
  void depose(NodeIndex broker, const Missed& missed);
  void strike_by_errand(NodeIndex node, const Missed& missed, Factory errand);
  void reset_connections(const NodeSet& nodes, const NodeSet& peers, const Missed& missed);

  sim::Simulation& simulation_;
  const Stage& stage_;
  /// Where errands run. No fault reaches it.
  sim::Machine& harness_;
  std::deque<HostedNode> nodes_;
  /// How creating the topics ended, and when.
  std::optional<sim::Exit> topic_creation_;
  Duration topics_created_at_{};
  int errands_under_way_ = 0;
  /// The parts of each fault that is in force.
  std::list<std::vector<sim::Fault>> faults_;
};

}  // namespace faultline::scenario
