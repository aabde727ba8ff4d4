#include "sim/machine.hpp"

#include "core/runtime/assert.hpp"
#include "sim/process/life.hpp"

namespace faultline::sim {

Machine::Machine(std::unique_ptr<Hardware> hardware) : hardware_(std::move(hardware)) {}

Machine::~Machine() = default;

const std::string& Machine::name() const { return hardware_->host.name; }

Usage Machine::usage() const {
  const Time now = hardware_->scheduler.now();
  const Host& host = hardware_->host;
  return {.work = hardware_->processor.work,
          .cpu = hardware_->processor.busy,
          .disk = hardware_->volume.drive_busy(),
          .sending = host.sending.busy_by(now),
          .receiving = host.receiving.busy_by(now),
          .bytes_appended = hardware_->volume.bytes_appended()};
}

bool Machine::refuses(std::uint16_t port) const {
  return hardware_->host.powered && !hardware_->host.ports.contains(port);
}

Process& Machine::add_process(std::string name, ProcessOptions options) {
  return *processes_.emplace_back(
      std::make_unique<Process>(*hardware_, std::move(name), std::move(options)));
}

void Machine::lose_power() { power_off(&Volume::lose_power); }

void Machine::wipe() { power_off(&Volume::wipe); }

void Machine::jump_clock(Duration by) { hardware_->clock.jump(by); }

Fault Machine::slow_disk(Duration latency) { return hardware_->volume.slow_down(latency); }

Fault Machine::fill_disk() { return hardware_->volume.fill(); }

Fault Machine::break_disk() { return hardware_->volume.break_down(); }

void Machine::corrupt(const std::string& path, std::uint64_t position, std::uint8_t mask) {
  FAULTLINE_ASSERT(position < corruptible_bytes(path), "byte {} of {} cannot rot", position, path);
  hardware_->volume.corrupt(*hardware_->volume.find(path).file, position, mask);
}

std::uint64_t Machine::corruptible_bytes(const std::string& path) const {
  const auto file = hardware_->volume.find(path).file;
  return file ? file->aged_bytes(hardware_->scheduler.now()) : 0;
}

Fault Machine::perturb(const std::string& point, double probability, Duration longest) {
  return hardware_->perturbations.add(point, probability, longest, hardware_->random.stream(point));
}

std::vector<std::string> Machine::list_files(const std::string& directory) const {
  auto names = hardware_->volume.list(directory);
  return names ? std::move(*names) : std::vector<std::string>();
}

std::optional<Payload> Machine::read_file(const std::string& path) const {
  const auto file = hardware_->volume.find(path).file;
  if (!file) return std::nullopt;
  return file->content().slice(0, file->size());
}

Payload Machine::read_file_as_written(const std::string& path) const {
  return hardware_->volume.find(path).file->as_written();
}

/// The processes end last, since whoever hears of that may start them again.
void Machine::power_off(void (Volume::*damage)()) {
  const std::vector<Life*> lives = fence_processes();
  hardware_->fabric.power_off(hardware_->host);
  (hardware_->volume.*damage)();
  for (Life* life : lives) life->kill();
}

std::vector<Life*> Machine::fence_processes() {
  std::vector<Life*> lives;
  for (const auto& process : processes_) {
    if (process->running()) lives.emplace_back(process->lives_.back().get())->fence();
  }
  return lives;
}

void Machine::dismantle() {
  for (Life* life : fence_processes()) life->dismantle();
  hardware_->volume.wipe();
}

}  // namespace faultline::sim
