#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

#include "core/runtime/events.hpp"
#include "sim/simulation.hpp"

namespace faultline {

/// A running process on a simulated machine, for a test to build its objects on:
///
///     SimulatedNode node;
///     auto file = node.disk().open("data", OpenMode::create);
///     node.await<std::error_code>([&](auto done) { return (*file)->sync(std::move(done)); });
///     node.lose_power_and_restart();
///
/// Declare it before those objects. After a crash they are cut off from the world and can be
/// dropped at leisure; build new ones on the new runtime().
class SimulatedNode : private Observer {
 public:
  /// Alone in a simulation of its own, on the host "node".
  explicit SimulatedNode(std::uint64_t seed = 1, const sim::MachineProfile& profile = {})
      : own_simulation_(std::make_unique<sim::Simulation>(seed)),
        simulation_(*own_simulation_),
        machine_(simulation_.add_machine("node", profile)),
        process_(start_process()) {}

  /// One of several in `simulation`.
  SimulatedNode(sim::Simulation& simulation, const std::string& host,
                const sim::MachineProfile& profile = {})
      : simulation_(simulation),
        machine_(simulation.add_machine(host, profile)),
        process_(start_process()) {}

  sim::Simulation& simulation() { return simulation_; }
  sim::Machine& machine() { return machine_; }
  sim::Process& process() { return process_; }
  Runtime& runtime() { return process_.runtime(); }
  Disk& disk() { return runtime().disk(); }

  /// Runs `code` as a handler. Needed only where Process::kill_at_disk_call may strike.
  void execute(const std::function<void()>& code) { process_.execute(code); }
  void run_for(Duration duration) { simulation_.run_for(duration); }
  bool run_until(const std::function<bool()>& done, Duration limit = 60s) {
    return simulation_.run_until(done, limit);
  }

  /// Starts an operation, runs until it calls back, and returns what it passed.
  template <class T>
  T await(const std::function<Handle(Callback<T>)>& start, Duration limit = 60s) {
    std::optional<T> outcome;
    const Handle pending = start([&](T value) { outcome.emplace(std::move(value)); });
    if (!run_until([&] { return outcome.has_value(); }, limit)) {
      throw std::runtime_error("the operation never called back");
    }
    return std::move(*outcome);
  }

  void kill_and_restart() {
    process_.kill();
    process_.start();
  }
  void lose_power_and_restart() {
    machine_.lose_power();
    process_.start();
  }

  /// Hears what the process reports, if set.
  std::function<void(const Event&)> on_event;
  /// How the process last ended.
  std::optional<sim::Exit> last_exit;

 private:
  sim::Process& start_process() {
    sim::Process& process = machine_.add_process(
        machine_.name(),
        {.observer = this, .on_exit = [this](const sim::Exit& exit) { last_exit = exit; }});
    process.start();
    return process;
  }

  void observe(const Event& event) override {
    if (on_event) on_event(event);
  }

  std::unique_ptr<sim::Simulation> own_simulation_;
  sim::Simulation& simulation_;
  sim::Machine& machine_;
  sim::Process& process_;
};

}  // namespace faultline
