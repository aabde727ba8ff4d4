#include "reports/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "reports/escape.hpp"
#include "reports/replay.hpp"
#include "reports/text_parts.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

using scenario::count_of;
using scenario::duration_text;
using scenario::Expectation;
using scenario::RunResult;
using scenario::Violation;
using scenario::with_commas;

std::string heading(const RunResult& run, Colour colour) {
  return fmt::format("{} {}  seed {}  (behaves like {}{})", verdict_text(run.passed(), colour),
                     terminal_text(run.scenario), run.seed, run.behaves_like,
                     run.has_defect() ? ", with the defect " + run.defect : "");
}

std::string headline(const Violation& violation) {
  std::string_view note;
  if (violation.expectation == Expectation::allowed) note = " (allowed)";
  if (violation.expectation == Expectation::required) note = " (expected)";
  return fmt::format("{}{}: {}", name(violation.check), note, violation.message);
}

std::string per_second_text(double rate) {
  return rate < 100 ? fmt::format("{:.3g}", rate) : with_commas(std::llround(rate));
}

std::string bandwidth_text(double bytes_per_s) {
  if (bytes_per_s >= 1e6) return per_second_text(bytes_per_s / 1e6) + " MB/s";
  if (bytes_per_s >= 1e3) return per_second_text(bytes_per_s / 1e3) + " kB/s";
  return per_second_text(bytes_per_s) + " B/s";
}

std::string latency_text(const scenario::Latency& latency) {
  return fmt::format("p50 {}, p99 {}, max {}", duration_text(latency.p50),
                     duration_text(latency.p99), duration_text(latency.max));
}

std::string figures_text(const RunResult& run, Colour colour) {
  const scenario::Figures& figures = run.totals;
  const scenario::RecordCounts& records = figures.records;
  std::string text;
  const auto row = [&](std::string_view label, const std::string& value) {
    text += row_text(label, value, colour);
  };
  row("records", fmt::format("{} sent, {} acknowledged, {} failed, {} lost, {} duplicated",
                             with_commas(records.sent), with_commas(records.acked),
                             with_commas(records.failed), with_commas(records.lost),
                             with_commas(records.duplicated)));
  if (records.acked > 0) {
    row("throughput",
        fmt::format("{} records/s, {}", per_second_text(figures.throughput.records_per_s()),
                    bandwidth_text(figures.throughput.bytes_per_s())));
    row("ack latency", latency_text(figures.ack_latency));
  }
  if (records.consumed > 0) {
    row("end to end", latency_text(figures.end_to_end));
    row("consumed",
        fmt::format("{}, and {} again; at most {} behind", with_commas(records.consumed),
                    with_commas(records.redelivered), with_commas(figures.max_lag_records)));
  }
  row("unavailable", duration_text(figures.unavailable) + " at the longest");
  row("simulation", fmt::format("{} with {}, in {} of CPU; trace {:016x}",
                                duration_text(run.simulation.simulated),
                                count_of(std::ssize(run.faults), "fault"),
                                duration_text(run.simulation.cpu), run.trace_hash));
  return text;
}

std::vector<std::string> warnings_of(const RunResult& run) {
  std::vector<std::string> warnings = run.warnings;
  for (const scenario::AppliedFault& fault : run.faults_that_hit_nothing) {
    warnings.push_back(fmt::format("the {} of {} at {} hit nothing", fault.kind, fault.target,
                                   time_stamp(fault.at)));
  }
  return warnings;
}

/// A pass under Faultline's own election rule can be a failure on Apache Kafka.
bool rests_on_safer_rule(const RunResult& run) {
  return run.passed() && run.behaves_like == "faultline";
}

std::string behaviour_note(Colour colour) {
  return painted(
             "Apache Kafka is less safe: to judge it, --set cluster.behaves_like=kafka-4 "
             "or kafka-3",
             style::faint, colour) +
         '\n';
}

}  // namespace

std::string painted(std::string_view text, std::string_view paint, Colour colour) {
  const std::string safe = terminal_text(text);
  return colour == Colour::on ? fmt::format("\x1b[{}m{}\x1b[0m", paint, safe) : safe;
}

std::string verdict_text(bool passed, Colour colour) {
  return passed ? painted("PASS", style::good, colour) : painted("FAIL", style::bad, colour);
}

std::string time_stamp(Duration at) {
  const std::int64_t millis = std::max<std::int64_t>(to_millis(at), 0);
  return fmt::format("{}.{:03}s", millis / 1000, millis % 1000);
}

std::string violation_text(const Violation& violation, Colour colour) {
  const bool fails = violation.expectation == Expectation::none;
  std::string text = fmt::format(
      "  {}\n", painted(headline(violation), fails ? style::strong : style::caution, colour));
  const std::size_t width =
      violation.story.empty() ? 0 : time_stamp(violation.story.back().at).size();
  for (const scenario::StoryLine& line : violation.story) {
    const std::string stamp = fmt::format("{:>{}}", time_stamp(line.at), width);
    text +=
        fmt::format("  {}  {}\n", painted(stamp, style::faint, colour), terminal_text(line.text));
  }
  return text + fmt::format("  {}\n", terminal_text(violation.advice));
}

std::string kind_of(const Violation& violation) {
  return fmt::format("{} ({}{})", name(violation.check), violation.clause,
                     violation.cause == scenario::Cause::settings ? ", by the settings" : "");
}

std::string row_text(std::string_view label, std::string_view value, Colour colour) {
  return fmt::format("  {}{}\n", painted(fmt::format("{:12} ", label), style::faint, colour),
                     value);
}

std::string run_text(const RunResult& run, Colour colour) {
  std::string text = heading(run, colour) + '\n';
  for (const Violation& violation : run.violations) {
    if (&violation != run.violations.data()) text += '\n';
    text += violation_text(violation, colour);
  }
  if (!run.passed()) text += fmt::format("  Replay: {}\n", terminal_text(replay_command(run)));
  if (!run.violations.empty()) text += '\n';
  text += figures_text(run, colour);
  for (const std::string& warning : warnings_of(run)) {
    text += fmt::format("  {}\n", painted("warning: " + warning, style::caution, colour));
  }
  if (rests_on_safer_rule(run)) text += "  " + behaviour_note(colour);
  return text;
}

std::string run_line(const RunResult& run, Colour colour) {
  std::string detail = fmt::format(
      "{} acknowledged, p99 {}, {}", with_commas(run.totals.records.acked),
      duration_text(run.totals.ack_latency.p99), count_of(std::ssize(run.faults), "fault"));
  if (!run.violations.empty()) detail = terminal_text(headline(run.violations.front()));
  if (const auto warnings = std::ssize(warnings_of(run)); warnings > 0) {
    detail += "; " + painted(count_of(warnings, "warning"), style::caution, colour);
  }
  return fmt::format("{}  {}\n", heading(run, colour), detail);
}

std::string summary_text(std::span<const RunResult> runs, Colour colour) {
  std::string text = "\n";
  std::set<std::tuple<std::string, scenario::CheckName, scenario::Cause>> told;
  std::int64_t failed = 0;
  Duration simulated{};
  for (const RunResult& run : runs) {
    simulated += run.simulation.simulated;
    if (run.passed()) continue;
    ++failed;
    const Violation& first = run.violations.front();
    if (told.emplace(run.scenario, first.check, first.cause).second) {
      text += run_text(run, colour) + '\n';
    }
  }
  const std::string all = count_of(std::ssize(runs), "run");
  text += fmt::format(
      "{} {}, over {} of simulated time\n", verdict_text(failed == 0, colour),
      failed == 0 ? all + " passed" : fmt::format("{} of {} failed", with_commas(failed), all),
      duration_text(simulated));
  if (std::ranges::any_of(runs, rests_on_safer_rule)) text += behaviour_note(colour);
  return text;
}

}  // namespace faultline::report
