#include "sim/simulation.hpp"

#include <algorithm>
#include <set>

#include "sim/process/hardware.hpp"

namespace faultline::sim {
namespace {

Fault cut_links(const std::vector<Link*>& links) {
  for (Link* link : links) ++link->faults.partitions;
  return Fault([links] {
    for (Link* link : links) --link->faults.partitions;
  });
}

}  // namespace

Simulation::Simulation(std::uint64_t seed, const NetworkProfile& network)
    : random_(seed),
      scheduler_(std::make_unique<Scheduler>()),
      fabric_(std::make_unique<Fabric>(*scheduler_, network, random_.stream("links"))),
      timers_(std::make_unique<TimerQueue>(*scheduler_, "the harness")) {}

Simulation::~Simulation() { shut_down(); }

void Simulation::shut_down() {
  timers_->clear();
  for (const auto& machine : machines_) machine->dismantle();
}

Machine& Simulation::add_machine(const std::string& name, const MachineProfile& profile) {
  const Random stream = random_.stream("machines").stream(name);
  auto hardware = std::make_unique<Hardware>(*fabric_, name, profile, shared_.get(), stream);
  return *machines_.emplace_back(std::make_unique<Machine>(std::move(hardware)));
}

void Simulation::share(const SharedHost& host) {
  shared_ = std::make_unique<HostHardware>(RunQueue(host));
}

Machines Simulation::machines() const {
  Machines all;
  for (const auto& machine : machines_) all.push_back(machine.get());
  return all;
}

Duration Simulation::now() const { return scheduler_->now(); }

Handle Simulation::after(Duration delay, Callback<> callback) {
  return timers_->at(now() + delay, std::move(callback));
}

Random Simulation::random(std::string_view name) const {
  return random_.stream("harness").stream(name);
}

void Simulation::run_for(Duration duration) {
  const Time end = now() + duration;
  while (scheduler_->step(end)) {
  }
}

bool Simulation::run_until(const std::function<bool()>& done, Duration limit) {
  const Time end = now() + limit;
  while (!done()) {
    if (!scheduler_->step(end)) return done();
  }
  return true;
}

Duration Simulation::next_event() const { return scheduler_->next_time(); }

void Simulation::forward(const Endpoint& alias, const Endpoint& target) {
  fabric_->forward(alias, target);
}

Fault Simulation::partition(const Machines& some, const Machines& others) {
  return cut_links(links(some, others, Ways::both));
}

Fault Simulation::partition_one_way(const Machines& from, const Machines& to) {
  return cut_links(links(from, to, Ways::one));
}

Fault Simulation::slow_network(const Machines& some, const Machines& others, Duration latency) {
  const std::vector<Link*> slowed = links(some, others, Ways::both);
  for (Link* link : slowed) link->faults.latency += latency;
  return Fault([slowed, latency] {
    for (Link* link : slowed) link->faults.latency -= latency;
  });
}

Fault Simulation::lose_packets(const Machines& some, const Machines& others, double probability) {
  const std::vector<Link*> lossy = links(some, others, Ways::both);
  for (Link* link : lossy) link->faults.losses.push_back(probability);
  return Fault([lossy, probability] {
    for (Link* link : lossy) {
      std::vector<double>& losses = link->faults.losses;
      losses.erase(std::find(losses.begin(), losses.end(), probability));
    }
  });
}

std::size_t Simulation::reset_connections(const Machines& some, const Machines& others) {
  return fabric_->reset_connections(links(some, others, Ways::both));
}

void Simulation::watch(StepWatcher watcher) { scheduler_->watch(std::move(watcher)); }

std::uint64_t Simulation::events() const { return scheduler_->events(); }

std::uint64_t Simulation::messages() const { return fabric_->messages(); }

std::uint64_t Simulation::bytes_sent() const { return fabric_->bytes_sent(); }

std::uint64_t Simulation::cross_rack_bytes() const { return fabric_->cross_rack_bytes(); }

std::uint64_t Simulation::trace_hash() const { return scheduler_->trace().hash(); }

std::vector<Link*> Simulation::links(const Machines& from, const Machines& to, Ways ways) {
  std::vector<Link*> found;
  std::set<const Link*> seen;  // only searched, never walked
  const auto add = [&](const Machine* source, const Machine* destination) {
    Link& link = fabric_->link(source->hardware_->host, destination->hardware_->host);
    if (source != destination && seen.insert(&link).second) found.push_back(&link);
  };
  for (const Machine* source : from) {
    for (const Machine* destination : to) {
      add(source, destination);
      if (ways == Ways::both) add(destination, source);
    }
  }
  return found;
}

}  // namespace faultline::sim
