#include "tools/cli/run_reports.hpp"

#include "reports/html.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/trace.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {

RunReports::RunReports(const RunArguments& arguments, std::vector<std::string> in_use)
    : junit(open_output("--junit", arguments.junit_path, in_use)),
      history(open_output("--history", arguments.history_path, in_use)),
      html(open_output("--html", arguments.html_path, in_use)),
      trace(open_output("--trace", arguments.trace_path, in_use)) {
  for (auto* file : {&junit, &history, &html, &trace}) {
    if (*file) (*file)->clear();
  }
}

void RunReports::write(const std::vector<scenario::RunResult>& results,
                       const scenario::Timeline& timeline) {
  if (junit) junit->replace(report::junit_document(results));
  if (trace) trace->replace(report::trace_document(timeline));
  if (html) {
    html->replace(results.size() == 1
                      ? report::run_page(results.front(), timeline, FAULTLINE_VERSION)
                      : report::runs_page(results, FAULTLINE_VERSION));
  }
}

std::string closing_report(const std::vector<scenario::RunResult>& results, bool json) {
  if (json) return report::json_document(results, FAULTLINE_VERSION);
  if (results.size() == 1) return report::run_text(results.front(), stdout_colour());
  return report::summary_text(results, stdout_colour());
}

}  // namespace faultline::cli
