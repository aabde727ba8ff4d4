#include "scenarios/cluster/simulated/supervisor.hpp"

namespace faultline::scenario {

Supervisor::Supervisor(sim::Simulation& simulation, sim::Machine& machine, std::string name,
                       sim::ProcessOptions options)
    : simulation_(simulation),
      machine_(machine),
      name_(std::move(name)),
      options_(std::move(options)) {
  install();
}

void Supervisor::install() {
  sim::ProcessOptions options = options_;
  options.on_exit = [this, own = replacements_](const sim::Exit& exit) {
    if (own == replacements_) on_exit(exit);
  };
  // The name seeds the process's random numbers.
  process_ = &machine_.add_process(
      replacements_ == 0 ? name_ : fmt::format("{} ({})", name_, replacements_),
      std::move(options));
}

bool Supervisor::held_down() const {
  return outages_ > 0 || pauses_ > 0 || (failed_ && disk_faults_ > 0);
}

void Supervisor::restart() {
  ending_ = process_->running();
  process_->stop();
}

sim::Fault Supervisor::kill() {
  process_->kill();
  return count_in(outages_);
}

sim::Fault Supervisor::kill_at_disk_call(int nth) {
  if (!up()) return kill();
  ending_ = true;
  process_->kill_at_disk_call(nth);
  overdue_kill_ = simulation_.after(longest_kill_delay, [this] { process_->kill(); });
  return count_in(outages_);
}

sim::Fault Supervisor::stop() {
  restart();
  return count_in(outages_);
}

sim::Fault Supervisor::lose_power() {
  machine_.lose_power();
  return count_in(outages_);
}

sim::Fault Supervisor::wipe() {
  machine_.wipe();
  return count_in(outages_);
}

sim::Fault Supervisor::pause() {
  process_->pause();
  return count_in(pauses_);
}

sim::Fault Supervisor::replace() {
  if (!up()) return sim::Fault([] {});
  sim::Process& zombie = *process_;
  zombie.pause();
  ++replacements_;
  install();
  start();
  return sim::Fault([this, &zombie] {
    zombie.resume();
    ++waking_zombies_;
    reapers_.keep(simulation_.after(zombie_lifetime, [this, &zombie] {
      zombie.kill();
      --waking_zombies_;
    }));
  });
}

sim::Fault Supervisor::endure(sim::Fault disk_fault) {
  auto both = std::make_shared<std::pair<sim::Fault, sim::Fault>>(std::move(disk_fault),
                                                                  count_in(disk_faults_));
  return sim::Fault([both]() mutable { both.reset(); });
}

sim::Fault Supervisor::count_in(int& faults) {
  ++faults;
  return sim::Fault([this, &faults] {
    --faults;
    if (pauses_ == 0) process_->resume();
    start();
  });
}

void Supervisor::start_after(Duration delay) {
  next_start_ = simulation_.after(delay, [this] {
    if (process_->running() || held_down()) return;
    failed_ = false;
    process_->start();
  });
}

void Supervisor::on_exit(const sim::Exit& exit) {
  ending_ = false;
  failed_ = exit.cause == sim::Exit::Cause::failed;
  overdue_kill_.cancel();
  if (options_.on_exit) options_.on_exit(exit);
  start_after(failed_ ? restart_delay : Duration::zero());
}

}  // namespace faultline::scenario
