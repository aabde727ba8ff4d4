#pragma once

#include "core/runtime/scope.hpp"
#include "sim/simulation.hpp"

namespace faultline::scenario {

/// Keeps one process running on its machine, except while faults hold it down. Faults may overlap
/// in any way: the process is back once the last has healed and its previous life is over.
class Supervisor {
 public:
  /// How long a process that failed of itself stays down.
  static constexpr Duration restart_delay = 5s;
  /// The longest that kill_at_disk_call() waits.
  static constexpr Duration longest_kill_delay = 100ms;
  /// How long a process that has been replaced lives on once it wakes, unless it gives up sooner.
  static constexpr Duration zombie_lifetime = 5s;

  Supervisor(sim::Simulation& simulation, sim::Machine& machine, std::string name,
             sim::ProcessOptions options);
  Supervisor(const Supervisor&) = delete;

  sim::Process& process() const { return *process_; }
  /// Whether the process is working, rather than down, paused or on its way out.
  bool up() const { return process_->running() && !ending_ && pauses_ == 0; }
  /// Whether it stays out of action until a fault heals.
  bool held_down() const;
  bool has_waking_zombie() const { return waking_zombies_ > 0; }

  void start() { start_after(Duration::zero()); }
  /// A clean stop, and a start once that is over.
  void restart();

  sim::Fault kill();
  /// Kills in place of the `nth` disk call from now, or without one if that is slow to come.
  sim::Fault kill_at_disk_call(int nth);
  sim::Fault stop();
  sim::Fault lose_power();
  sim::Fault wipe();
  sim::Fault pause();
  /// Pauses the process, forgets it and starts another. When this heals, the first wakes up.
  sim::Fault replace();
  /// Takes charge of a disk fault. A process that fails under it stays down until it heals.
  sim::Fault endure(sim::Fault disk_fault);

 private:
  /// Counts a fault in `faults` while it lasts.
  sim::Fault count_in(int& faults);
  void install();
  void start_after(Duration delay);
  void on_exit(const sim::Exit& exit);

  sim::Simulation& simulation_;
  sim::Machine& machine_;
  std::string name_;
  sim::ProcessOptions options_;
  sim::Process* process_ = nullptr;
  int replacements_ = 0;
  int waking_zombies_ = 0;
  int outages_ = 0;
  int pauses_ = 0;
  int disk_faults_ = 0;
  bool ending_ = false;
  bool failed_ = false;
  Handle overdue_kill_;
  Handle next_start_;
  Scope reapers_;
};

}  // namespace faultline::scenario
