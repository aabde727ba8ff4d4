#include <algorithm>
#include <memory>
#include <numeric>

#include "chaos/compare/compare.hpp"
#include "reports/comparison.hpp"
#include "reports/html.hpp"
#include "reports/replay.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/scenario_sources.hpp"
#include "tools/cli/simulate.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

/// The fewest that tell a lead from luck.
constexpr std::uint64_t default_seed_count = 5;

struct CompareArguments {
  std::optional<std::string> scenario;
  std::vector<std::string> varied;
  std::vector<std::string> overrides;
  std::optional<SeedRange> seeds;
  chaos::WorkerLimits limits = default_limits();
  bool json = false;
  std::optional<std::string> csv_path;
  std::optional<std::string> html_path;
};

chaos::Grid read_grid(const CompareArguments& arguments) {
  if (!arguments.scenario) {
    throw UsageError("compare needs a file, or a name from `faultline scenarios`");
  }
  if (arguments.varied.empty()) {
    throw UsageError("compare needs something to vary, such as --vary acks=1,all");
  }
  std::vector<chaos::Axis> axes = or_refuse(chaos::parse_axes(arguments.varied));
  const std::string text = read_scenario_text(*arguments.scenario);
  return or_refuse(
      chaos::load_grid(text, *arguments.scenario, arguments.overrides, std::move(axes)));
}

std::vector<std::uint64_t> seeds_to_compare(std::optional<SeedRange> range,
                                            const chaos::Grid& grid) {
  if (!range) {
    const auto& first = *std::ranges::find_if(grid.combinations, &chaos::Combination::exists);
    const std::uint64_t from = std::min(first.loaded->scenario.seed, -default_seed_count);
    range = {from, from + (default_seed_count - 1)};
  }
  if (range->last - range->first >= chaos::max_compared_runs / grid.variants()) {
    throw UsageError(fmt::format("--seeds: {} variants make that more runs than the limit of {}",
                                 grid.variants(), chaos::max_compared_runs));
  }
  std::vector<std::uint64_t> seeds(range->last - range->first + 1);
  std::iota(seeds.begin(), seeds.end(), range->first);
  return seeds;
}

ExitCode compare_variants(const CompareArguments& arguments) {
  const chaos::Grid grid = read_grid(arguments);
  const std::vector<std::uint64_t> seeds = seeds_to_compare(arguments.seeds, grid);
  std::vector<std::string> in_use;
  for (const chaos::Combination& each : grid.combinations) {
    if (each.loaded) std::ranges::copy(each.loaded->files, std::back_inserter(in_use));
  }
  std::optional<OutputFile> csv = open_output("--csv", arguments.csv_path, in_use);
  std::optional<OutputFile> html = open_output("--html", arguments.html_path, in_use);
  for (const std::string& warning : grid.warnings) print_warning(warning);

  ExitCode exit_code = ExitCode::held;
  Progress progress(grid.variants() * seeds.size(), true);
  const auto on_mishap = [&](const scenario::Scenario& planned, std::uint64_t seed,
                             const chaos::WorkerFailure& failure) {
    const scenario::RunResult run = unfinished_result(planned, seed, Defect::none, failure);
    progress.hide();
    print_error(fmt::format("{}: {}", report::replay_command(run), run.violations[0].message));
    exit_code = ExitCode::internal_error;
  };
  const chaos::Comparison comparison =
      chaos::compare(grid, seeds, arguments.limits,
                     {[&](std::size_t done) { progress.show(done, 0); }, on_mishap});
  progress.hide();

  print(arguments.json ? report::comparison_json(comparison, FAULTLINE_VERSION)
                       : report::comparison_text(comparison, stdout_columns(), stdout_colour()));
  if (csv) csv->replace(report::comparison_csv(comparison));
  if (html) html->replace(report::comparison_page(comparison, FAULTLINE_VERSION));
  return exit_code;
}

}  // namespace

Command compare_command() {
  const auto compare = std::make_shared<CompareArguments>();
  return {"compare",
          "Run every combination of some settings on the same seeds and faults",
          {text_option("SCENARIO", "", "A file or a built-in name", compare->scenario),
           list_option("--vary", "KEY=V1,V2...", "The values to try for a key; may be repeated",
                       compare->varied),
           seed_option("Just this seed", compare->seeds),
           seeds_option("Every seed from A to B; by default five, from the scenario's own",
                        compare->seeds),
           set_option(compare->overrides), jobs_option(compare->limits),
           memory_option(compare->limits), json_option(compare->json),
           text_option("--csv", "FILE", "Write a row for each variant", compare->csv_path),
           html_option(compare->html_path)},
          [compare] { return compare_variants(*compare); }};
}

}  // namespace faultline::cli
