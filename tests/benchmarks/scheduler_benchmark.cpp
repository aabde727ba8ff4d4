#include <benchmark/benchmark.h>

#include <deque>

#include "core/runtime/random.hpp"
#include "sim/scheduler/scheduler.hpp"

namespace faultline::sim {
namespace {

/// An iteration is one event, among so many wake-ups that each arm themselves again.
void scheduler_step(benchmark::State& state) {
  Scheduler scheduler;
  Random random(1);
  std::deque<Wakeup> wakeups;
  for (std::int64_t i = 0; i < state.range(0); ++i) {
    const auto arm = [&, i] { wakeups[i].arm(scheduler.now() + random.between(1us, 1ms)); };
    wakeups.emplace_back(scheduler, arm);
    arm();
  }
  while (state.KeepRunning()) scheduler.step(forever);
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK(scheduler_step)->Arg(32)->Arg(10'000);

}  // namespace
}  // namespace faultline::sim
