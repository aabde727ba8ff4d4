#include "sim/process.hpp"

#include "core/runtime/assert.hpp"
#include "sim/process/loop_runtime.hpp"

namespace faultline::sim {

Process::Process(Hardware& hardware, std::string name, ProcessOptions options)
    : hardware_(hardware), name_(std::move(name)), options_(std::move(options)) {}

Process::~Process() = default;

bool Process::running() const { return !lives_.empty() && !lives_.back()->ended(); }

void Process::start() {
  FAULTLINE_ASSERT(!running(), "{} is running already", name_);
  hardware_.host.powered = true;
  const Random random = hardware_.random.stream(fmt::format("{} {}", name_, lives_.size()));
  lives_.emplace_back(std::make_unique<Life>(hardware_, name_, options_, random))->begin();
}

void Process::stop() {
  if (running()) lives_.back()->stop();
}

void Process::kill() {
  if (running()) lives_.back()->kill();
}

void Process::kill_at_disk_call(int nth) {
  if (running()) lives_.back()->kill_at_disk_call(nth);
}

void Process::pause() {
  if (running()) lives_.back()->set_paused(true);
}

void Process::resume() {
  if (running()) lives_.back()->set_paused(false);
}

Runtime& Process::runtime() {
  FAULTLINE_ASSERT(!lives_.empty(), "{} was never started", name_);
  return lives_.back()->main();
}

void Process::execute(const std::function<void()>& code) {
  if (running()) lives_.back()->main().loop().execute(code);
}

}  // namespace faultline::sim
