#include "tools/cli/simulate.hpp"

#include "chaos/hunt/trial.hpp"
#include "scenarios/model/defects.hpp"

namespace faultline::cli {
namespace {

void print_log_line(const scenario::LogLine& line) {
  fmt::print(stderr, "{}", report::log_line_text(line));
}

}  // namespace

void check_log_request(const LogRequest& log, const scenario::Scenario& scenario) {
  if (const auto problem = report::unknown_log_node(log.node, scenario)) {
    throw UsageError("--node: " + *problem);
  }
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
