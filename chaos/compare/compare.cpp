#include "chaos/compare/compare.hpp"

#include "chaos/compare/notes.hpp"
#include "chaos/compare/ranking.hpp"
#include "chaos/compare/shared_faults.hpp"
#include "chaos/compare/summary.hpp"
#include "chaos/hunt/answer.hpp"
#include "scenarios/cluster/run.hpp"

namespace faultline::chaos {
namespace {

struct Heat {
  std::size_t variant;
  const scenario::Loaded* file;
  std::uint64_t seed;
};

/// Without any runs.
Comparison blank_comparison(const Grid& grid, const std::vector<std::uint64_t>& seeds) {
  Comparison comparison{.source = grid.source, .overrides = grid.overrides, .seeds = seeds};
  for (const Axis& axis : grid.axes) comparison.keys.push_back(axis.key);
  for (const auto& [values, loaded, obstacle] : grid.combinations) {
    Variant& variant = comparison.variants.emplace_back(Variant{.values = values});
    if (!loaded) variant.skipped = obstacle;
    if (loaded && comparison.scenario.empty()) comparison.scenario = loaded->scenario.name;
  }
  return comparison;
}

}  // namespace

Comparison compare(const Grid& grid, const std::vector<std::uint64_t>& seeds, WorkerLimits limits,
                   const CompareWatcher& watcher) {
  Comparison comparison = blank_comparison(grid, seeds);
  SharedFaults faults;
  std::vector<Heat> heats;
  for (std::size_t index = 0; index < grid.combinations.size(); ++index) {
    const auto& loaded = grid.combinations[index].loaded;
    if (!loaded) continue;
    faults.add(loaded->scenario);
    for (const std::uint64_t seed : seeds) heats.push_back({index, &*loaded, seed});
  }
  comparison.same_fault_plans = faults.families() == 1;

  const auto perform = [&](std::size_t heat) {
    const auto& [index, file, seed] = heats[heat];
    return scenario::pack(
        scenario::run(faults.planned(file->scenario, seed), seed, {.defect = file->defect}));
  };
  const auto take = [&](std::size_t heat, const WorkerOutcome& outcome) {
    const auto& [index, file, seed] = heats[heat];
    Variant& variant = comparison.variants[index];
    auto result = read_answer<scenario::RunResult>(outcome);
    if (!result && !variant.skipped) {
      variant = {variant.values,
                 fmt::format("seed {} did not finish: {}", seed, result.error().reason)};
      watcher.on_mishap(faults.planned(file->scenario, seed), seed, result.error());
    }
    if (!variant.skipped) variant.runs.push_back(std::move(*result));
    if (variant.runs.size() == seeds.size()) summarise(variant, file->scenario);
    watcher.on_progress(heat + 1);
    return true;
  };
  run_in_workers(heats.size(), limits, perform, take);

  rank(comparison.variants);
  comparison.notes = notes_on(comparison, grid);
  return comparison;
}

}  // namespace faultline::chaos
