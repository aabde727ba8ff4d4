#pragma once

#include <functional>

#include "core/host/event_loop.hpp"
#include "scenarios/cluster/conduct.hpp"

namespace faultline::scenario {

/// A node of a real run, which is kept running except while faults hold it down. It is used on the
/// harness's loop.
class RealNode {
 public:
  RealNode(const Stage& stage, NodeIndex index, NodeSpec spec)
      : stage_(stage), index_(index), spec_(std::move(spec)) {}
  RealNode(const RealNode&) = delete;
  virtual ~RealNode() = default;

  /// `loop` is the harness's, and outlives this.
  virtual void attach(host::HostRuntime& loop);

  const NodeSpec& spec() const { return spec_; }
  bool running() const { return state_ == State::up || state_ == State::stopping; }
  bool held_down() const { return outages_ > 0 || pauses_ > 0; }
  bool awaited() const { return !held_down() && !(state_ == State::up && ready()); }
  bool at_rest() const { return held_down() || (state_ == State::up && idle()); }
  /// How the node crashed, if it has.
  const std::optional<std::string>& crash() const { return crash_; }

  void start() { start_after(Duration::zero()); }
  /// A clean stop, and a start once that is over.
  void restart();
  /// A kill, a stop, a pause or a wipe. Returns what heals it.
  std::function<void()> suffer(FaultKind fault);

  /// Now is time 0.
  virtual void go() {}
  /// Of its present life.
  virtual Duration cpu_used() const = 0;

 protected:
  const Stage& stage() const { return stage_; }
  NodeIndex index() const { return index_; }
  host::HostRuntime& loop() const { return *loop_; }
  host::LoopOptions loop_options() const;

  void on_crash(std::string how) { crash_ = std::move(how); }
  void on_exit(NodeExit how, std::string_view reason);

 private:
  enum class State { down, up, stopping, dying };

  virtual void launch() = 0;
  virtual void ask_to_stop() = 0;
  /// Also asked of a node that is down, since it may have data.
  virtual void kill(bool wipe) = 0;
  virtual void set_paused(bool paused) = 0;
  virtual bool ready() const = 0;
  virtual bool idle() const { return ready(); }

  void start_after(Duration delay);

  const Stage& stage_;
  NodeIndex index_;
  NodeSpec spec_;
  host::HostRuntime* loop_ = nullptr;
  State state_ = State::down;
  int outages_ = 0;
  int pauses_ = 0;
  std::optional<std::string> crash_;
  Handle next_start_;
};

/// Of a process or a thread. Zero if that is gone.
Duration read_cpu_clock(clockid_t clock);

}  // namespace faultline::scenario
