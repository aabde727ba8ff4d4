#include "tools/cli/simulate.hpp"

#include <algorithm>

#include "chaos/hunt/trial.hpp"
#include "core/settings/text.hpp"
#include "scenarios/cluster/layout.hpp"
#include "scenarios/model/defects.hpp"

namespace faultline::cli {
namespace {

void print_log_line(const scenario::LogLine& line) {
  fmt::print(stderr, "{:11.6f}s {:<12} {:<7} {}\n", to_seconds(line.at), line.node,
             name_in(log_levels, line.level), line.text);
}

}  // namespace

void check_log_request(const LogRequest& log, const scenario::Scenario& scenario) {
  const std::vector<scenario::NodeSpec> nodes = scenario::lay_out(scenario);
  std::vector<std::string_view> names = names_in(nodes);
  names.push_back(scenario::harness_name);
  if (log.node.empty() || std::ranges::count(names, log.node) > 0) return;
  throw UsageError("--node: unknown node " + quote(log.node) + suggestion(log.node, names));
}

scenario::RunOptions run_options(Defect defect, const std::optional<LogRequest>& log) {
  scenario::RunOptions options{.defect = defect};
  if (log) {
    options.log = print_log_line;
    options.log_level = log->level;
    options.log_node = log->node;
  }
  return options;
}

scenario::RunResult unfinished_result(const scenario::Scenario& scenario, std::uint64_t seed,
                                      Defect defect, const chaos::WorkerFailure& failure) {
  return {.scenario = scenario.name,
          .source = scenario.source,
          .overrides = scenario.overrides,
          .seed = seed,
          .behaves_like = std::string(name(scenario.cluster.broker.behaves_like)),
          .violations = {chaos::unfinished(failure)},
          .defect = scenario::defect_name(defect)};
}

}  // namespace faultline::cli
