#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/runtime/payload.hpp"
#include "core/runtime/runtime.hpp"
#include "scenarios/cluster/layout.hpp"

namespace faultline::scenario {

/// The nodes of lay_out(), somewhere they can be run and harmed. What happens to them when is for
/// conduct() to say.
class Cluster {
 public:
  using Missed = std::function<void(NodeIndex)>;
  /// Builds a client of the cluster, given its bootstrap servers.
  using Visitor = std::function<std::unique_ptr<Service>(Runtime&, std::vector<Endpoint>)>;

  virtual ~Cluster() = default;

  /// From any origin. It moves only in run_for().
  virtual Duration now() const = 0;
  /// Returns early once the stage's lookout has a sighting.
  virtual void run_for(Duration duration) = 0;

  /// Starts the servers, then creates the topics, then starts the clients. A node that a fault
  /// holds down stays down, and is not waited for.
  virtual void start() = 0;
  /// What start-up is waiting for. None once the clients are ready to go.
  virtual std::optional<std::string> awaited() const = 0;
  /// Now is time 0.
  virtual void go() = 0;

  /// Runs a process of the harness until it exits. No fault reaches it.
  virtual void admit(Visitor visitor) = 0;

  virtual bool running(NodeIndex node) const = 0;
  /// Stops a node cleanly and starts it again.
  virtual void restart(NodeIndex node) = 0;
  /// Puts `fault` in force on `nodes`, and returns what heals it. `peers` are the other ends of the
  /// links that a network fault acts on. `missed` hears, now or later, of each node that had no
  /// session to expire, no seat to lose, no connection to reset or no batch to damage.
  virtual std::function<void()> apply(const Fault& fault, const NodeSet& nodes,
                                      const NodeSet& peers, const Missed& missed) = 0;

  /// Every node that no fault holds down is back at work, and the clients have nothing left to do.
  virtual bool at_rest() const = 0;
  /// The segments of one replica, end to end, without the damage that `corrupt` has done.
  virtual Payload read_log(BrokerId broker, const TopicPartition& partition) const = 0;
};

}  // namespace faultline::scenario
