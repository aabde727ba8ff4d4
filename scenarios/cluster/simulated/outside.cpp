#include "scenarios/cluster/simulated/outside.hpp"

namespace faultline::scenario {

sim::Process& Outside::process_of(const std::string& client_id) {
  const bool has_own = seats_.size() < max_machines || seats_.contains(client_id);
  const std::string id = has_own ? client_id : "";
  if (const auto seat = seats_.find(id); seat != seats_.end()) return *seat->second.process;
  sim::Machine& machine = simulation_.add_machine(fmt::format("{}.outside", seats_.size() + 1));
  machine.jump_clock(clock_lead_);
  const auto clock = [this, id] { return seats_.at(id).process->runtime().clock().wall_time(); };
  sim::Process& process =
      machine.add_process(host, {.on_connect = tapping(stage_, faults_, host, clock)});
  seats_[id] = {&machine, &process};
  on_arrival_(machine);
  process.start();
  return process;
}

sim::Machines Outside::machines_of(const std::vector<Target>& targets) const {
  sim::Machines machines;
  for (const auto& [id, seat] : seats_) {
    if (names_all_outside(targets) ||
        std::ranges::count(targets, Target{TargetKind::client, id}) > 0) {
      machines.push_back(seat.machine);
    }
  }
  return machines;
}

}  // namespace faultline::scenario
