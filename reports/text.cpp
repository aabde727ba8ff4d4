#include "reports/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "reports/escape.hpp"
#include "reports/replay.hpp"
#include "reports/text_parts.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

using scenario::amount_text;
using scenario::bytes_text;
using scenario::count_of;
using scenario::duration_text;
using scenario::Expectation;
using scenario::RunResult;
using scenario::Violation;
using scenario::with_commas;

std::string heading(const RunResult& run, Colour colour) {
  return fmt::format("{} {}  seed {}  ({})", verdict_text(run.passed(), colour),
                     terminal_text(run.scenario), run.seed, terms_text(run));
}

std::string headline(const Violation& violation) {
  return fmt::format("{}: {}", check_text(violation), violation.message);
}

std::string latency_text(const scenario::Latency& latency) {
  return fmt::format("p50 {}, p99 {}, max {}", duration_text(latency.p50),
                     duration_text(latency.p99), duration_text(latency.max));
}

std::string behaviour_note(Colour colour) {
  return painted(safer_rule_note, style::faint, colour) + '\n';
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

std::string check_text(const Violation& violation) {
  std::string_view note;
  if (violation.expectation == Expectation::allowed) note = " (allowed)";
  if (violation.expectation == Expectation::required) note = " (expected)";
  return fmt::format("{}{}", name(violation.check), note);
}

std::string terms_text(const RunResult& run) {
  return fmt::format("{}behaves like {}{}", run.real ? "real nodes; " : "", run.behaves_like,
                     run.has_defect() ? ", with the defect " + run.defect : "");
}

std::vector<std::string> warnings_of(const RunResult& run) {
  std::vector<std::string> warnings = run.warnings;
  for (const scenario::AppliedFault& fault : run.faults_that_hit_nothing) {
    warnings.push_back(fmt::format("the {} of {} at {} hit nothing", fault.kind, fault.target,
                                   time_stamp(fault.at)));
  }
  return warnings;
}

bool rests_on_safer_rule(const RunResult& run) {
  return run.passed() && run.behaves_like == "faultline";
}

std::string outcome_text(std::span<const RunResult> runs) {
  Duration simulated{};
  for (const RunResult& run : runs) simulated += run.simulation.simulated;
  const auto failed = std::ssize(runs) - std::ranges::count_if(runs, &RunResult::passed);
  const std::string all = count_of(std::ssize(runs), "run");
  return fmt::format(
      "{}, over {} of {} time",
      failed == 0 ? all + " passed" : fmt::format("{} of {} failed", with_commas(failed), all),
      duration_text(simulated), std::ranges::any_of(runs, &RunResult::real) ? "real" : "simulated");
}

std::vector<const RunResult*> first_failures(std::span<const RunResult> runs) {
  std::set<std::tuple<std::string, scenario::CheckName, scenario::Cause>> ways;
  std::vector<const RunResult*> firsts;
  for (const RunResult& run : runs) {
    if (run.passed()) continue;
    const Violation& first = run.violations.front();
    if (ways.emplace(run.scenario, first.check, first.cause).second) firsts.push_back(&run);
  }
  return firsts;
}

std::vector<Fact> facts_of(const RunResult& run) {
  const scenario::Figures& figures = run.totals;
  const scenario::RecordCounts& records = figures.records;
  std::vector<Fact> facts;
  const auto row = [&](const char* label, std::string value) {
    facts.push_back({label, std::move(value)});
  };
  row("records", fmt::format("{} sent, {} acknowledged, {} failed, {} lost, {} duplicated",
                             with_commas(records.sent), with_commas(records.acked),
                             with_commas(records.failed), with_commas(records.lost),
                             with_commas(records.duplicated)));
  if (records.acked > 0) {
    row("throughput",
        fmt::format("{} records/s, {}/s", amount_text(figures.throughput.records_per_s()),
                    bytes_text(figures.throughput.bytes_per_s())));
    row("ack latency", latency_text(figures.ack_latency));
  }
  if (records.consumed > 0) {
    row("end to end", latency_text(figures.end_to_end));
    row("consumed",
        fmt::format("{}, and {} again; at most {} behind", with_commas(records.consumed),
                    with_commas(records.redelivered), with_commas(figures.max_lag_records)));
  }
  if (const auto& [committed, aborted, unanswered] = run.transactions;
      committed + aborted + unanswered > 0) {
    row("transactions",
        fmt::format("{} committed, {} aborted, {} unanswered", with_commas(committed),
                    with_commas(aborted), with_commas(unanswered)));
  }
  for (const auto& [at, ended, kind, title] : run.operations) {
    row("operation",
        fmt::format("{} at {} {}", title, time_stamp(at),
                    ended == forever ? "never ended" : "took " + duration_text(ended - at)));
  }
  if (run.simulation.cross_rack_bytes > 0) {
    const auto bytes = static_cast<double>(run.simulation.cross_rack_bytes);
    row("across racks", amount_text(bytes / 1e6) + " MB");
  }
  row("unavailable", duration_text(figures.unavailable) + " at the longest");
  const std::string course = fmt::format("{} with {}", duration_text(run.simulation.simulated),
                                         count_of(std::ssize(run.faults), "fault"));
  if (run.real) {
    row("real run", course + "; replicas and coordination were not checked");
  } else {
    row("simulation", fmt::format("{}, in {} of CPU; trace {:016x}", course,
                                  duration_text(run.simulation.cpu), run.trace_hash));
  }
  return facts;
}

std::string facts_text(const std::vector<Fact>& facts, Colour colour) {
  std::string text;
  for (const auto& [label, value] : facts) text += row_text(label, terminal_text(value), colour);
  return text;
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
  text += facts_text(facts_of(run), colour);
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
  const std::vector<const RunResult*> failures = first_failures(runs);
  for (const RunResult* run : failures) text += run_text(*run, colour) + '\n';
  text += fmt::format("{} {}\n", verdict_text(failures.empty(), colour), outcome_text(runs));
  if (std::ranges::any_of(runs, rests_on_safer_rule)) text += behaviour_note(colour);
  return text;
}

}  // namespace faultline::report
