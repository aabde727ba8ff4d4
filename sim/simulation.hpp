#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/failure.hpp"
#include "sim/machine.hpp"
#include "sim/step.hpp"

namespace faultline::sim {

class Fabric;
struct HostHardware;
class Link;
class Scheduler;
class TimerQueue;

using Machines = std::vector<Machine*>;

/// A world of machines in which one thread and one seed decide everything.
///
///     Simulation simulation(seed);
///     Machine& machine = simulation.add_machine("server-1");
///     Process& server = machine.add_process("server", {.factory = [](Runtime& runtime) {
///       return std::make_unique<Server>(runtime);
///     }});
///     server.start();
///     simulation.run_for(10s);
///     machine.lose_power();
///
/// It has to outlive whatever is built on its runtimes.
class Simulation {
 public:
  explicit Simulation(std::uint64_t seed = 1, const NetworkProfile& network = {});
  ~Simulation();

  Machine& add_machine(const std::string& name, const MachineProfile& profile = {});
  /// The machines that are added from now on are its guests. Call it once.
  void share(const SharedHost& host);
  Machines machines() const;

  /// True time since the simulation began.
  Duration now() const;
  /// A timer for the harness. It belongs to no process.
  Handle after(Duration delay, Callback<> callback);
  /// A stream for the harness, which depends on the seed and `name` alone.
  Random random(std::string_view name) const;

  /// Both throw RunFailure.
  void run_for(Duration duration);
  /// Asks `done` after every event. False if `limit` passed first.
  bool run_until(const std::function<bool()>& done, Duration limit = 60s);
  /// When the next event is due, or `forever`.
  Duration next_event() const;
  /// Destroys every service and timer without telling anyone, as the destructor does.
  void shut_down();

  /// A connection to `alias`, from any machine, goes to `target`.
  void forward(const Endpoint& alias, const Endpoint& target);

  // Network faults act between each machine of one set and each of the other. The sets may
  // overlap: a machine always reaches itself.

  /// Silence both ways. What is sent meanwhile is retransmitted, and arrives after the healing.
  Fault partition(const Machines& some, const Machines& others);
  Fault partition_one_way(const Machines& from, const Machines& to);
  /// Adds `latency` each way.
  Fault slow_network(const Machines& some, const Machines& others, Duration latency);
  Fault lose_packets(const Machines& some, const Machines& others, double probability);
  /// Both ends of each connection see a reset. Returns how many connections there were.
  std::size_t reset_connections(const Machines& some, const Machines& others);

  /// `watcher` hears of each event from now on, and changes nothing.
  void watch(StepWatcher watcher);
  std::uint64_t events() const;
  /// Calls of Connection::send whose bytes have reached the peer's machine.
  std::uint64_t messages() const;
  std::uint64_t bytes_sent() const;
  /// Sent from a machine in one rack to one in another.
  std::uint64_t cross_rack_bytes() const;
  /// Covers the time of every event so far, and every byte sent or written.
  std::uint64_t trace_hash() const;

 private:
  enum class Ways { one, both };
  std::vector<Link*> links(const Machines& from, const Machines& to, Ways ways);

  Random random_;
  std::unique_ptr<Scheduler> scheduler_;
  std::unique_ptr<Fabric> fabric_;
  std::unique_ptr<TimerQueue> timers_;
  std::unique_ptr<HostHardware> shared_;
  std::vector<std::unique_ptr<Machine>> machines_;
};

}  // namespace faultline::sim
