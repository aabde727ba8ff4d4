#include "reports/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "reports/escape.hpp"
#include "reports/hunt.hpp"
#include "reports/text_parts.hpp"

namespace faultline::report {
namespace {

struct TestCase {
  std::string name;
  Duration time{};
  /// For a person to read.
  std::string text;
  /// Null if it passed.
  const scenario::Violation* failure = nullptr;
};

struct TestSuite {
  std::string name;
  std::vector<TestCase> cases;
};

/// The attributes that count the cases of `suites`.
std::string totals_xml(std::span<const TestSuite> suites) {
  std::size_t tests = 0;
  std::size_t failures = 0;
  Duration time{};
  for (const TestSuite& suite : suites) {
    for (const TestCase& test : suite.cases) {
      ++tests;
      failures += test.failure != nullptr ? 1 : 0;
      time += test.time;
    }
  }
  return fmt::format(R"(tests="{}" failures="{}" errors="0" time="{:.3f}")", tests, failures,
                     to_seconds(time));
}

std::string test_case_xml(const TestSuite& suite, const TestCase& test) {
  const std::string body = test.failure == nullptr
                               ? fmt::format("<system-out>{}</system-out>", xml_text(test.text))
                               : fmt::format(R"(<failure type="{}" message="{}">{}</failure>)",
                                             name(test.failure->check),
                                             xml_text(test.failure->message), xml_text(test.text));
  return fmt::format(
      "    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n      {}\n    </testcase>\n",
      xml_text(suite.name), xml_text(test.name), to_seconds(test.time), body);
}

std::string suites_xml(std::span<const TestSuite> suites) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  xml += fmt::format("<testsuites name=\"faultline\" {}>\n", totals_xml(suites));
  for (const TestSuite& suite : suites) {
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n", xml_text(suite.name),
                       totals_xml({&suite, 1}));
    for (const TestCase& test : suite.cases) xml += test_case_xml(suite, test);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

TestCase test_case_of(const scenario::RunResult& run) {
  const auto first = std::ranges::find(run.violations, scenario::Expectation::none,
                                       &scenario::Violation::expectation);
  return {fmt::format("seed {}", run.seed),
          run.real ? run.simulation.simulated : run.simulation.cpu, run_text(run),
          first == run.violations.end() ? nullptr : &*first};
}

}  // namespace

std::string junit_document(std::span<const scenario::RunResult> runs) {
  std::vector<TestSuite> suites;
  for (const scenario::RunResult& run : runs) {
    auto suite = std::ranges::find(suites, run.scenario, &TestSuite::name);
    if (suite == suites.end()) suite = suites.insert(suite, TestSuite{run.scenario});
    suite->cases.push_back(test_case_of(run));
  }
  return suites_xml(suites);
}

std::string hunt_junit(const chaos::HuntResult& hunt) {
  TestSuite suite{hunt.terms.scenario.empty() ? "hunt" : "hunt " + hunt.terms.scenario};
  for (const chaos::Failure& failure : hunt.failures) {
    suite.cases.push_back({.name = kind_of(failure.violation),
                           .text = failure_text(failure, hunt.terms),
                           .failure = &failure.violation});
  }
  suite.cases.push_back({"seeds that passed", hunt.timing.cpu, hunt_summary_text(hunt)});
  return suites_xml({&suite, 1});
}

}  // namespace faultline::report
