#pragma once

#include <optional>

#include "core/zookeeper/types.hpp"
#include "scenarios/cluster/conduct.hpp"
#include "scenarios/cluster/simulated/supervisor.hpp"

namespace faultline::scenario {

class Application;
class ReplyFaults;

/// Options under which a process logs as `node`, if the run's options ask for that.
sim::ProcessOptions logging_as(std::string_view node, const RunOptions& options,
                               const sim::Simulation& simulation);

/// One node of a scenario on a simulated machine of its own.
class HostedNode final : private Observer {
 public:
  /// A broker tells clients that it is at `advertised`, if there is that.
  HostedNode(sim::Simulation& simulation, const Stage& stage, ReplyFaults& reply_faults,
             NodeIndex index, NodeSpec spec, std::optional<Endpoint> advertised);

  const NodeSpec& spec() const { return spec_; }
  sim::Machine& machine() const { return machine_; }
  Supervisor& supervisor() { return supervisor_; }
  bool running() const { return supervisor_.process().running(); }
  /// The ZooKeeper session of a broker's present life, if it has had one.
  const std::optional<zookeeper::Credentials>& session() const { return session_; }

  /// It is up. A broker has also registered, and a client has prepared.
  bool ready() const;
  bool awaited() const { return !ready() && !supervisor_.held_down(); }
  /// Tells a client, in this life and every later one, that time 0 is now.
  void go();
  /// See Cluster::at_rest.
  bool at_rest() const;
  /// Stalls a consumer's application, in this life and later ones, until the last stall has healed.
  sim::Fault stall();

 private:
  sim::MachineProfile machine_profile() const;
  sim::ProcessOptions process_options(ReplyFaults& reply_faults);
  std::unique_ptr<Service> build(Runtime& runtime);
  std::unique_ptr<Service> build_client(Runtime& runtime);
  void count_stalls(int change);
  void on_exit(const sim::Exit& exit);
  void observe(const Event& event) override;

  sim::Simulation& simulation_;
  const Stage& stage_;
  NodeIndex index_;
  NodeSpec spec_;
  std::optional<Endpoint> advertised_;
  sim::Machine& machine_;
  Supervisor supervisor_;
  std::int32_t lives_ = 0;
  int stalls_ = 0;
  std::optional<Duration> time_zero_;

  // Of the present life.
  Application* application_ = nullptr;
  std::optional<zookeeper::Credentials> session_;
  bool registered_ = false;
};

}  // namespace faultline::scenario
