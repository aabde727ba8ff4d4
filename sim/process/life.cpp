#include "sim/process/life.hpp"

#include "core/runtime/assert.hpp"
#include "sim/process/loop_runtime.hpp"

namespace faultline::sim {

Life::Life(Hardware& hardware, const std::string& name, const ProcessOptions& options,
           Random random)
    : hardware_(hardware),
      name_(name),
      options_(options),
      random_(random),
      exiting_(hardware.scheduler, [this] { kill(); }) {
  add_loop();
}

Life::~Life() = default;

void Life::begin() {
  if (options_.factory) main().loop().execute([&] { service_ = options_.factory(main()); });
}

void Life::stop() {
  if (std::exchange(stopping_, true)) return;
  auto on_signal = [this] {
    service_ ? service_->stop() : main().exit(ExitStatus::clean, "stopped");
  };
  main().loop().post(hardware_.scheduler.now(), on_signal).detach();
}

void Life::kill() {
  if (ended_) return;
  for (const auto& runtime : runtimes_) {
    FAULTLINE_ASSERT(!runtime->loop().in_handler(), "{} was killed from its own handler", name_);
  }
  dismantle();
  if (options_.on_exit) options_.on_exit(exit_.value_or(Exit{.cause = Exit::Cause::killed}));
}

void Life::set_paused(bool paused) {
  for (const auto& runtime : runtimes_) runtime->loop().set_paused(paused);
}

void Life::fence() {
  for (const auto& runtime : runtimes_) runtime->loop().fence();
}

void Life::dismantle() {
  ended_ = true;
  exiting_.disarm();
  fence();
  for (const auto& runtime : runtimes_) hardware_.fabric.close_all(hardware_.host, runtime->loop());
  service_.reset();
  for (const auto& runtime : runtimes_) runtime->loop().discard_callbacks();
}

LoopRuntime& Life::add_loop() {
  const Random random(random_());
  return *runtimes_.emplace_back(std::make_unique<LoopRuntime>(*this, random));
}

void Life::exit_at(Time time, Exit exit) {
  if (exit_) return;
  exit_ = std::move(exit);
  for (const auto& runtime : runtimes_) runtime->loop().halt();
  exiting_.arm(time);
}

void Life::before_disk_change() {
  if (disk_calls_to_live_ == 0) return;
  if (--disk_calls_to_live_ > 0) return;
  fence();
  throw Killed();
}

}  // namespace faultline::sim
