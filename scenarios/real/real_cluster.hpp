#pragma once

#include <list>

#include "scenarios/real/node.hpp"
#include "scenarios/real/shared_history.hpp"
#include "scenarios/real/site.hpp"
#include "scenarios/real/visit.hpp"

namespace faultline::scenario {

/// A scenario's nodes on this host. Build it in a process that has no other thread.
///
/// The thread that builds it holds the lock on the stage from then on, except while run_for()
/// sleeps. run_for() throws sim::RunFailure if a node crashes, and LimitExceeded.
class RealCluster final : public Cluster {
 public:
  explicit RealCluster(const Stage& stage);
  ~RealCluster() override;

  Duration now() const override;
  void run_for(Duration duration) override;

  void start() override;
  std::optional<std::string> awaited() const override;
  void go() override;
  void admit(Visitor visitor) override;

  bool running(NodeIndex node) const override { return nodes_[node]->running(); }
  void restart(NodeIndex node) override { nodes_[node]->restart(); }
  std::function<void()> apply(const Fault& fault, const NodeSet& nodes, const NodeSet& peers,
                              const Missed& missed) override;

  bool at_rest() const override;
  Payload read_log(BrokerId broker, const TopicPartition& partition) const override;

  /// Pauses every node for good, and takes in the last news, so that the logs can be read.
  void freeze();
  void log(LogLevel level, std::string_view text) { loop_->log(level, "{}", text); }
  Duration cpu_used(NodeIndex node) const { return nodes_[node]->cpu_used(); }

 private:
  /// Whether run_for() has to return.
  bool after_handler();

  const Stage& stage_;
  std::mutex mutex_;
  std::unique_lock<std::mutex> lock_{mutex_};
  SharedHistory history_;
  Site site_;
  std::unique_ptr<host::HostRuntime> loop_;
  std::vector<std::unique_ptr<RealNode>> nodes_;
  /// The first creates the topics.
  std::list<Visit> visits_;
  std::optional<Duration> topics_created_at_;
};

}  // namespace faultline::scenario
