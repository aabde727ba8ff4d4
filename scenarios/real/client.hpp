#pragma once

#include "scenarios/real/node.hpp"
#include "scenarios/workload/application.hpp"

namespace faultline::scenario {

/// A producer, a consumer or a worker. It is a thread of the harness with a loop of its own, so
/// that its history reaches the judge as it happens.
class RealClient final : public RealNode {
 public:
  /// `history` is safe from any thread.
  RealClient(const Stage& stage, NodeIndex index, const NodeSpec& spec, History& history,
             std::vector<Endpoint> bootstrap_servers);
  /// Waits for the thread, which may want the history's lock.
  ~RealClient() override;

  void go() override;
  Duration cpu_used() const override;

 private:
  struct Life;

  void launch() override;
  void ask_to_stop() override;
  void kill(bool wipe) override;
  void set_paused(bool paused) override;
  bool ready() const override;
  bool idle() const override;

  /// On its thread.
  void live(Life& life);
  void bury();

  History& history_;
  std::vector<Endpoint> bootstrap_servers_;
  std::int32_t lives_ = 0;
  std::optional<Instant> time_zero_;
  std::unique_ptr<Life> life_;
};

}  // namespace faultline::scenario
