#pragma once

#include "core/host/reactor.hpp"
#include "scenarios/real/bulletin.hpp"
#include "scenarios/real/keeper.hpp"
#include "scenarios/real/node.hpp"
#include "scenarios/real/site.hpp"

namespace faultline::scenario {

/// A broker or a ZooKeeper server, in a process of its own. Build it before any thread starts.
class RealServer final : public RealNode, private Observer {
 public:
  RealServer(const Stage& stage, NodeIndex index, const NodeSpec& spec, const Site& site);

  void attach(host::HostRuntime& loop) override;
  Duration cpu_used() const override;

 private:
  void launch() override { keeper_.tell(Keeper::Order::start); }
  void ask_to_stop() override { keeper_.tell(Keeper::Order::stop); }
  void kill(bool wipe) override;
  void set_paused(bool paused) override;
  bool ready() const override { return registered_ || spec().kind == TargetKind::zookeeper; }

  void read_bulletins();
  void take(const Bulletin& bulletin);
  void observe(const Event& event) override;

  Keeper keeper_;
  std::unique_ptr<host::Reactor::Watch> channel_;
  Handle reading_;

  // Of the present life.
  pid_t pid_ = 0;
  bool registered_ = false;
  std::optional<std::string> gave_up_;
};

}  // namespace faultline::scenario
