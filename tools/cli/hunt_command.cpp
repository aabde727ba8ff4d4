#include <memory>

#include "chaos/generator/generate.hpp"
#include "core/settings/text.hpp"
#include "scenarios/model/defects.hpp"
#include "scenarios/model/write.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/hunt_console.hpp"
#include "tools/cli/interruption.hpp"
#include "tools/cli/scenario_sources.hpp"

namespace faultline::cli {
namespace {

constexpr std::uint64_t most_shards = 1'000'000;

struct HuntArguments {
  std::optional<std::string> scenario;
  std::vector<std::string> overrides;
  std::optional<SeedRange> seeds;
  std::optional<Duration> time;
  chaos::Shard shard;
  bool fail_fast = false;
  std::optional<Defect> defect;
  std::uint64_t shrink_runs = 800;
  std::uint64_t recheck = 50;
  chaos::WorkerLimits limits = default_limits();
  std::optional<Duration> max_cpu;
  std::optional<std::string> out;
  bool json = false;
  std::optional<std::string> junit_path;
  std::optional<std::string> html_path;
  std::optional<std::string> hashes_path;
  bool print = false;
};

chaos::Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) {
    throw UsageError("--shard: expected one such as 2/8, found " + quote(text));
  }
  const std::uint64_t count = parse_number("--shard", text.substr(slash + 1), 1, most_shards);
  return {parse_number("--shard", text.substr(0, slash), 1, count), count};
}

/// Sets the quarry, and the defect that its file asks for. Returns the files that it has read.
std::vector<std::string> choose_quarry(const HuntArguments& arguments, chaos::HuntPlan& plan) {
  if (!arguments.scenario) {
    if (!arguments.overrides.empty()) {
      throw UsageError("--set needs a SCENARIO to change. `hunt --seed N --print` gives one");
    }
    plan.quarry = chaos::Quarry::generated(chaos::generate);
    return {};
  }
  const std::string& source = *arguments.scenario;
  const std::string text = read_scenario_text(source);
  const scenario::Loaded file = accept_scenario(scenario::load(text, source, arguments.overrides));
  plan.defect = file.defect;
  const auto document = or_refuse(scenario::self_contained(text, source, arguments.overrides));
  plan.quarry = or_refuse(chaos::Quarry::within(document, source));
  return file.files;
}

chaos::HuntPlan plan_hunt(const HuntArguments& arguments) {
  const SeedRange seeds = arguments.seeds.value_or(SeedRange{1, UINT64_MAX});
  chaos::HuntPlan plan{.seeds = share_of(arguments.shard, seeds.first, seeds.last),
                       .time = arguments.time.value_or(arguments.seeds ? forever : 1min),
                       .fail_fast = arguments.fail_fast,
                       .version = FAULTLINE_VERSION,
                       .shrink_runs = arguments.shrink_runs,
                       .recheck = arguments.recheck,
                       .limits = arguments.limits};
  // A generated scenario is small, and a user's can be of any size.
  plan.limits.cpu = arguments.max_cpu.value_or(arguments.scenario ? 10min : 1min);
  return plan;
}

ExitCode print_drawn_scenario(const HuntArguments& arguments, const chaos::HuntPlan& plan) {
  if (!arguments.seeds || arguments.seeds->first != arguments.seeds->last) {
    throw UsageError("--print needs one --seed");
  }
  scenario::JsonNode document = plan.quarry.draw(arguments.seeds->first);
  if (plan.defect != Defect::none) {
    document.set("defect", scenario::json_string(scenario::defect_name(plan.defect)));
  }
  print(scenario::format_json(document));
  return ExitCode::held;
}

ExitCode run_hunt(const HuntArguments& arguments) {
  chaos::HuntPlan plan = plan_hunt(arguments);
  std::vector<std::string> in_use = choose_quarry(arguments, plan);
  plan.defect = arguments.defect.value_or(plan.defect);
  if (arguments.print) return print_drawn_scenario(arguments, plan);
  const ReproFolder folder(arguments.out.value_or("faultline-repros"));
  for (const auto& output : {arguments.junit_path, arguments.html_path, arguments.hashes_path}) {
    if (output) folder.make_if_it_holds(*output);
  }
  HuntConsole console(plan, folder, arguments.json);
  HuntReports reports;
  reports.junit = open_output("--junit", arguments.junit_path, in_use);
  reports.html = open_output("--html", arguments.html_path, in_use);
  auto hashes = open_output("--hashes", arguments.hashes_path, in_use);
  if (reports.junit) reports.junit->clear();
  if (reports.html) reports.html->clear();
  if (hashes) {
    hashes->clear();
    console.list_hashes_in(hashes->stream());
  }

  catch_interruptions();
  const chaos::HuntResult result = chaos::hunt(plan, console);
  console.hide_progress();
  const ExitCode status = conclude(result, arguments.json, reports);
  if (hashes) hashes->flush();
  return status;
}

std::vector<Option> hunt_options(HuntArguments& hunt) {
  using Text = const std::string&;
  return {text_option("SCENARIO", "", "Draw only faults, for this file or built-in name",
                      hunt.scenario),
          seed_option("One seed", hunt.seeds),
          seeds_option("Every seed from A to B, or from A on; by default 1..", hunt.seeds),
          {"--time", "T", "Start no seed after this long; without --seeds, 1m",
           [&hunt](Text text) { hunt.time = parse_time("--time", text, 1ms); }},
          flag_option("--fail-fast", "Stop at the first seed that fails", hunt.fail_fast),
          {"--shard", "K/N", "Only every Nth seed: K, K+N and so on",
           [&hunt](Text text) { hunt.shard = parse_shard(text); }},
          text_option("--out", "DIR", "Where repros go; by default faultline-repros", hunt.out),
          set_option(hunt.overrides),
          defect_option(hunt.defect),
          {"--shrink-runs", "N", "The most runs spent on shrinking one failure; by default 800",
           [&hunt](Text text) { hunt.shrink_runs = parse_number("--shrink-runs", text); }},
          {.name = "--no-shrink",
           .placeholder = nullptr,
           .help = "Write repros as they were found",
           .take = [&hunt](Text) { hunt.shrink_runs = 0; },
           .excludes = "--shrink-runs"},
          {"--recheck", "N", "Run every Nth seed twice and compare; by default 50, and 0 for none",
           [&hunt](Text text) { hunt.recheck = parse_number("--recheck", text); }},
          jobs_option(hunt.limits),
          memory_option(hunt.limits),
          {"--max-cpu", "T", "A run that takes more has hung; by default 1m, with a SCENARIO 10m",
           [&hunt](Text text) { hunt.max_cpu = parse_time("--max-cpu", text, 1s); }},
          json_option(hunt.json),
          junit_option(hunt.junit_path),
          html_option(hunt.html_path),
          text_option("--hashes", "FILE", "Write each seed with its trace hash", hunt.hashes_path),
          flag_option("--print", "Print the scenario of one --seed, and run nothing", hunt.print)};
}

}  // namespace

Command hunt_command() {
  const auto arguments = std::make_shared<HuntArguments>();
  return {"hunt", "Search many seeds for failures, and shrink each to a small scenario",
          hunt_options(*arguments), [arguments] { return run_hunt(*arguments); }};
}

}  // namespace faultline::cli
