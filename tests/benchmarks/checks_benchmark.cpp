#include <benchmark/benchmark.h>

#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

/// An iteration judges the history of so many records, each replicated, acknowledged and read. The
/// time includes writing that history.
void judge_records(benchmark::State& state) {
  const auto records = static_cast<int>(state.range(0));
  while (state.KeepRunning()) {
    ScriptedRun run({with_group});
    const ConsumerLife member = run.start_reading();
    run.produce(records);
    run.read(member, 0, records);
    run.commit(member, records);
    if (!run.violations().empty()) return state.SkipWithError("a check fails");
  }
  state.SetItemsProcessed(state.iterations() * records);
}

BENCHMARK(judge_records)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace faultline::scenario
