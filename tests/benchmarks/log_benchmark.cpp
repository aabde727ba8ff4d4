#include <benchmark/benchmark.h>

#include "tests/support/log_node.hpp"

/// The log's own work, on a simulated disk. capacity.py measures it on a real one.
namespace faultline::log {
namespace {

constexpr std::int64_t records_a_batch = 10;

Bytes usual_batch(LogNode& node) {
  return node.batch_of(std::vector<std::string>(records_a_batch, std::string(100, 'x'))).bytes();
}

/// An iteration checks, stamps and indexes one batch.
void append_batch(benchmark::State& state) {
  LogNode node;
  const Bytes batch = usual_batch(node);
  Log& log = node.log();
  while (state.KeepRunning()) {
    if (!log.append_as_leader(batch, LeaderEpoch(0))) return state.SkipWithError("refused");
  }
  state.SetItemsProcessed(state.iterations() * records_a_batch);
}

/// An iteration finds one batch, anywhere in a log of so many.
void fetch_batch(benchmark::State& state) {
  LogNode node;
  const Bytes batch = usual_batch(node);
  Log& log = node.log();
  for (std::int64_t i = 0; i < state.range(0); ++i) {
    if (!log.append_as_leader(batch, LeaderEpoch(0))) return state.SkipWithError("refused");
  }
  Random random(1);
  while (state.KeepRunning()) {
    const Offset from(static_cast<std::int64_t>(random.below(log.end_offset().value)));
    if (!log.share({from, log.end_offset(), batch.size()})) return state.SkipWithError("unread");
  }
  state.SetItemsProcessed(state.iterations());
}

// The simulated disk keeps all that it is given.
BENCHMARK(append_batch)->Iterations(200'000);
BENCHMARK(fetch_batch)->Arg(1'000)->Arg(100'000);

}  // namespace
}  // namespace faultline::log
