#pragma once

#include <map>

#include "scenarios/cluster/simulated/tap.hpp"
#include "sim/simulation.hpp"

namespace faultline::scenario {

/// Where the clients outside a served cluster stand within it: on a machine for each client id, so
/// that a network fault can hit one of them. Those past the limit share one.
class Outside {
 public:
  static constexpr std::size_t max_machines = 1'000;
  /// What all of them go by in ReplyFaults.
  static constexpr const char* host = "outside";

  /// `on_arrival` runs when there is a new machine, before anything happens on it.
  Outside(sim::Simulation& simulation, const Stage& stage, ReplyFaults& faults,
          std::function<void(sim::Machine&)> on_arrival)
      : simulation_(simulation),
        stage_(stage),
        faults_(faults),
        on_arrival_(std::move(on_arrival)) {}

  /// It runs only what it is given, and its connections are tapped.
  sim::Process& process_of(const std::string& client_id);

  /// For the machines that are still to come.
  void set_clocks_ahead(Duration by) { clock_lead_ += by; }

  /// The machines of the outside clients that `targets` name.
  sim::Machines machines_of(const std::vector<Target>& targets) const;

 private:
  struct Seat {
    sim::Machine* machine;
    sim::Process* process;
  };

  sim::Simulation& simulation_;
  const Stage& stage_;
  ReplyFaults& faults_;
  std::function<void(sim::Machine&)> on_arrival_;
  Duration clock_lead_{};
  /// By client id. The one without is shared.
  std::map<std::string, Seat> seats_;
};

}  // namespace faultline::scenario
