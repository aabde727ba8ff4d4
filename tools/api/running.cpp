#include "tools/api/running.hpp"

#include <ostream>
#include <utility>

#include "chaos/hunt/hunt.hpp"
#include "chaos/hunt/repro_file.hpp"
#include "chaos/plan.hpp"
#include "core/settings/names.hpp"
#include "core/settings/text.hpp"
#include "reports/log_line.hpp"
#include "scenarios/model/text_file.hpp"
#include "scenarios/model/write.hpp"
#include "tools/api/telling.hpp"

namespace faultline::api {
namespace {

scenario::Loaded load_with(const Document& document, const Code& code) {
  scenario::Loaded loaded = or_refuse(scenario::load_document(document.json, document.source));
  const auto need = [&](const auto& given, const std::string& name, std::string_view what) {
    if (given.contains(name)) return;
    throw BadScenario(fmt::format("{0}: the {1} {2} has no code; give it with Scenario::{1}",
                                  document.source, what, quote(name)));
  };
  for (const auto& process : loaded.scenario.processes)
    need(code.processes, process.name, "process");
  for (const std::string& check : loaded.scenario.checks) need(code.checks, check, "check");
  return loaded;
}

/// The judge takes any livelock for Faultline's.
void attribute_livelocks(const scenario::Scenario& scenario, scenario::RunResult& result) {
  for (scenario::Violation& violation : result.violations) {
    if (violation.clause != "livelock") continue;
    for (const scenario::ProcessSpec& process : scenario.processes) {
      if (violation.message.find(": " + process.name + '-') == std::string::npos) continue;
      violation.cause = scenario::Cause::application;
      violation.advice = "This comes from your own code. Give the timer or the retry a delay";
    }
  }
}

scenario::RunResult simulate(const scenario::Scenario& scenario, std::uint64_t seed,
                             scenario::RunOptions options, Hosting& hosting) {
  options.user_code = &hosting;
  scenario::RunResult result = scenario::run(scenario, seed, options);
  attribute_livelocks(scenario, result);
  return result;
}

void attach_log(const RunOptions& asked, const scenario::Scenario& scenario,
                scenario::RunOptions& options) {
  if (asked.log == nullptr) return;
  if (const auto problem = report::unknown_log_node(asked.log_node, scenario)) {
    throw BadScenario("log_node: " + *problem);
  }
  options.log_node = asked.log_node;
  options.log = [&out = *asked.log](const scenario::LogLine& line) {
    out << report::log_line_text(line);
  };
}

/// Keeps each repro, and writes it if there is a folder.
class Collector final : public chaos::HuntClient {
 public:
  explicit Collector(std::string folder) : folder_(std::move(folder)) {}

  bool carry_on(const chaos::HuntResult& /*so_far*/, chaos::Activity /*activity*/) override {
    return true;
  }
  void ran(const scenario::RunResult& /*run*/) override {}

  std::string save(const std::string& name, const std::string& text) override {
    latest_ = text;
    if (folder_.empty()) return "";
    try {
      return chaos::save_repro(folder_, name, text).path;
    } catch (const std::system_error& error) {
      warnings.push_back(
          fmt::format("cannot write a repro in {}: {}", folder_, error.code().message()));
      return "";
    }
  }

  void found(const chaos::Failure& /*failure*/, const chaos::HuntTerms& /*terms*/) override {
    repros.push_back(std::exchange(latest_, {}));
  }

  /// One for each failure.
  std::vector<std::string> repros;
  std::vector<std::string> warnings;

 private:
  std::string folder_;
  std::string latest_;
};

HuntReport pursue(chaos::Quarry quarry, chaos::SeedSpan seeds, const scenario::Loaded& loaded,
                  const Code& code, const HuntOptions& options) {
  if (options.max_cpu <= Duration::zero()) throw BadScenario("max_cpu: expected a time above zero");
  chaos::HuntPlan plan{.seeds = seeds,
                       .time = options.time.value_or(forever),
                       .fail_fast = !options.keep_going,
                       .defect = loaded.defect,
                       .shrink_runs = options.shrink_runs,
                       .recheck = options.recheck,
                       .limits = {.jobs = options.jobs.value_or(chaos::available_cores()),
                                  .memory_bytes = options.max_memory_bytes,
                                  .cpu = std::min(options.max_cpu, forever),
                                  .full_exit = false}};
  plan.quarry = std::move(quarry);
  plan.version = version();
  plan.simulator = [&code](const scenario::Scenario& scenario, std::uint64_t seed,
                           const scenario::RunOptions& watch) {
    Hosting hosting(scenario, code);
    return simulate(scenario, seed, watch, hosting);
  };
  Collector collector(options.repro_directory);
  collector.warnings = loaded.warnings;
  const chaos::HuntResult result = chaos::hunt(plan, collector);
  if (result.seeds.size() == 0) throw BadScenario("time: it was over before the first seed");
  return report_of(result, collector.repros, collector.warnings);
}

}  // namespace

Document read_document(std::string_view text, const std::string& source,
                       const std::vector<std::string>& overrides) {
  return {or_refuse(scenario::self_contained(text, source, overrides)), source};
}

Document read_document_file(const std::string& path) {
  return read_document(or_refuse(scenario::read_text_file(path)), path);
}

RunReport run(const Document& document, Origin origin, const Code& code,
              const RunOptions& options) {
  const scenario::Loaded loaded = load_with(document, code);
  const std::uint64_t seed = options.seed.value_or(loaded.scenario.seed);
  const scenario::Scenario planned = chaos::plan_faults(loaded.scenario, seed);
  scenario::RunOptions watch{.defect = loaded.defect};
  attach_log(options, planned, watch);

  Hosting hosting(planned, code);
  scenario::RunResult result = simulate(planned, seed, watch, hosting);
  result.warnings.insert(result.warnings.begin(), loaded.warnings.begin(), loaded.warnings.end());
  RunReport report = origin == Origin::repro ? report_of_replay(result, loaded) : report_of(result);
  report.notes = hosting.notes();
  return report;
}

HuntReport hunt(const Document& document, const Code& code, const HuntOptions& options) {
  if (options.seeds == 0 || options.seeds - 1 > UINT64_MAX - options.first_seed) {
    throw BadScenario("seeds: expected at least 1, and no seed beyond 2^64 - 1");
  }
  const scenario::Loaded loaded = load_with(document, code);
  return pursue(or_refuse(chaos::Quarry::within(document.json, document.source)),
                {options.first_seed, options.first_seed + (options.seeds - 1)}, loaded, code,
                options);
}

HuntReport shrink(const Document& document, const Code& code, std::uint64_t seed,
                  const HuntOptions& options) {
  const scenario::Loaded loaded = load_with(document, code);
  scenario::JsonNode planned = document.json;
  for (const char* key : {"chaos", "version", "trace_hash", "checksum"}) planned.erase(key);
  planned.set("faults", scenario::to_json(chaos::plan_faults(loaded.scenario, seed).faults));
  return pursue(chaos::Quarry::exactly(std::move(planned), loaded.scenario.name), {seed, seed},
                loaded, code, options);
}

}  // namespace faultline::api
