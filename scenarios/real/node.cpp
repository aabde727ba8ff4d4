#include "scenarios/real/node.hpp"

#include "core/host/host_runtime.hpp"
#include "scenarios/cluster/simulated/supervisor.hpp"

namespace faultline::scenario {

void RealNode::attach(host::HostRuntime& loop) { loop_ = &loop; }

void RealNode::restart() {
  if (state_ != State::up) return;
  state_ = State::stopping;
  ask_to_stop();
}

std::function<void()> RealNode::suffer(FaultKind fault) {
  if (fault == FaultKind::pause) {
    set_paused(true);
  } else if (fault == FaultKind::stop) {
    restart();
  } else {
    if (running()) state_ = State::dying;
    kill(fault == FaultKind::wipe);
  }
  int& faults = fault == FaultKind::pause ? pauses_ : outages_;
  ++faults;
  return [this, &faults] {
    --faults;
    if (pauses_ == 0) set_paused(false);
    start();
  };
}

host::LoopOptions RealNode::loop_options() const {
  host::LoopOptions options{.name = spec_.name, .log_level = std::nullopt};
  if (stage_.options.logs(spec_.name)) options.log_level = stage_.options.log_level;
  return options;
}

void RealNode::on_exit(NodeExit how, std::string_view reason) {
  // The kernel does that when memory runs out.
  if (how == NodeExit::killed && state_ != State::dying) on_crash("something else killed it");
  state_ = State::down;
  stage_.judge.node_exited(spec_.name, how, reason);
  start_after(how == NodeExit::failed ? Supervisor::restart_delay : Duration::zero());
}

void RealNode::start_after(Duration delay) {
  next_start_ = loop_->clock().after(delay, [this] {
    if (state_ != State::down || held_down()) return;
    state_ = State::up;
    stage_.judge.node_started(spec_.name);
    launch();
  });
}

Duration read_cpu_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace faultline::scenario
