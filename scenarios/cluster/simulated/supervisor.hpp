#pragma once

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

  Supervisor(sim::Simulation& simulation, sim::Machine& machine, std::string name,
             sim::ProcessOptions options);
  Supervisor(const Supervisor&) = delete;

  sim::Process& process() const { return process_; }
  /// Whether the process is working, rather than down, paused or on its way out.
  bool up() const { return process_.running() && !ending_ && pauses_ == 0; }
  /// Whether it stays out of action until a fault heals.
  bool held_down() const;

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
  /// Takes charge of a disk fault. A process that fails under it stays down until it heals.
  sim::Fault endure(sim::Fault disk_fault);

 private:
  /// Counts a fault in `faults` while it lasts.
  sim::Fault count_in(int& faults);
  void start_after(Duration delay);
  void on_exit(const sim::Exit& exit);

  sim::Simulation& simulation_;
  sim::Machine& machine_;
  std::function<void(const sim::Exit&)> report_exit_;
  sim::Process& process_;
  int outages_ = 0;
  int pauses_ = 0;
  int disk_faults_ = 0;
  bool ending_ = false;
  bool failed_ = false;
  Handle overdue_kill_;
  Handle next_start_;
};

}  // namespace faultline::scenario
