#include "reports/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "reports/escape.hpp"
#include "reports/text.hpp"

namespace faultline::report {
namespace {

/// The attributes that count `runs`.
std::string totals_xml(std::span<const scenario::RunResult> runs) {
  Duration cpu{};
  for (const scenario::RunResult& run : runs) cpu += run.simulation.cpu;
  const auto failures =
      std::ssize(runs) - std::ranges::count_if(runs, &scenario::RunResult::passed);
  return fmt::format(R"(tests="{}" failures="{}" errors="0" time="{:.3f}")", runs.size(), failures,
                     to_seconds(cpu));
}

std::string test_case_xml(const scenario::RunResult& run) {
  const std::string text = xml_text(run_text(run));
  std::string body = fmt::format("<system-out>{}</system-out>", text);
  if (!run.passed()) {
    const scenario::Violation& first = *std::ranges::find(
        run.violations, scenario::Expectation::none, &scenario::Violation::expectation);
    body = fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", name(first.check),
                       xml_text(first.message), text);
  }
  return fmt::format(
      "    <testcase classname=\"{}\" name=\"seed {}\" time=\"{:.3f}\">\n      {}\n    "
      "</testcase>\n",
      xml_text(run.scenario), run.seed, to_seconds(run.simulation.cpu), body);
}

}  // namespace

std::string junit_document(std::span<const scenario::RunResult> runs) {
  std::vector<std::vector<scenario::RunResult>> suites;
  for (const scenario::RunResult& run : runs) {
    const auto suite = std::ranges::find_if(
        suites, [&](const auto& known) { return known.front().scenario == run.scenario; });
    (suite == suites.end() ? suites.emplace_back() : *suite).push_back(run);
  }

  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  xml += fmt::format("<testsuites name=\"faultline\" {}>\n", totals_xml(runs));
  for (const std::vector<scenario::RunResult>& suite : suites) {
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n", xml_text(suite.front().scenario),
                       totals_xml(suite));
    for (const scenario::RunResult& run : suite) xml += test_case_xml(run);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace faultline::report
