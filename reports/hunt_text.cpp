#include <fmt/core.h>

#include "reports/escape.hpp"
#include "reports/hunt.hpp"
#include "reports/hunt_parts.hpp"
#include "reports/replay.hpp"
#include "reports/text_parts.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

using chaos::Failure;
using chaos::HuntResult;

std::string figure(std::uint64_t number) {
  return scenario::with_commas(static_cast<std::int64_t>(number));
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return scenario::count_of(static_cast<std::int64_t>(number), noun);
}

std::string seeds_text(const HuntResult& hunt) {
  const std::vector<chaos::SeedSpan>& spans = hunt.seeds.spans();
  const chaos::SeedSpan range{spans.front().first, spans.back().last};
  const bool whole = range.size() == hunt.seeds.size();
  return fmt::format("{}{}..{}, in {}{}", whole ? "" : figure(hunt.seeds.size()) + " of ",
                     range.first, range.last, scenario::duration_text(hunt.timing.wall),
                     hunt.interrupted ? ", until interrupted" : "");
}

/// As rows with one label, that fit a terminal.
std::string wrapped_rows(std::string_view label, const std::vector<std::string>& words,
                         Colour colour) {
  constexpr std::size_t width = 84;
  std::vector<std::string> lines;
  for (const std::string& word : words) {
    if (lines.empty() || lines.back().size() + 2 + word.size() > width) {
      lines.push_back(word);
    } else {
      lines.back() += "  " + word;
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text += row_text(text.empty() ? label : "", terminal_text(line), colour);
  }
  return text;
}

std::string missed_probes_text(const HuntResult& hunt, Colour colour) {
  std::vector<std::string> missed = hunt.probes_never_reached();
  constexpr std::size_t most_named = 24;
  if (const std::size_t count = missed.size(); count > most_named) {
    missed.resize(most_named);
    missed.push_back(fmt::format("and {} more, which --json lists", count - most_named));
  }
  return wrapped_rows("not reached", missed, colour);
}

}  // namespace

std::string subject_text(const chaos::HuntTerms& terms) {
  return (terms.scenario.empty() ? "generated scenarios" : terminal_text(terms.scenario)) +
         (terms.defect.empty() ? "" : " with the defect " + terminal_text(terms.defect));
}

std::string shrinking_text(const Failure& failure) {
  if (failure.shrink_runs == 0) return counted(failure.faults_after, "fault") + ", not shrunk";
  return fmt::format("{} of {} left after {}", figure(failure.faults_after),
                     counted(failure.faults_before, "fault"), counted(failure.shrink_runs, "run"));
}

std::string failed_seeds_text(const Failure& failure) {
  constexpr std::size_t most_shown = 8;
  std::string text;
  for (std::size_t index = 0; index < std::min(failure.seeds.size(), most_shown); ++index) {
    text += fmt::format("{}{}", index > 0 ? ", " : "", failure.seeds[index]);
  }
  return failure.count > most_shown ? text + ", ..." : text;
}

std::string outcome_text(const HuntResult& hunt) {
  const std::string all = counted(hunt.seeds.size(), "run");
  if (hunt.failures.empty()) return all + " passed";
  return fmt::format("{} of {} failed, in {}", figure(hunt.failed_runs()), all,
                     counted(hunt.failures.size(), "way"));
}

std::vector<Fact> facts_of(const HuntResult& hunt) {
  std::vector<Fact> facts;
  if (hunt.seeds.size() == 0) return facts;
  const auto row = [&](const char* label, std::string value) {
    facts.push_back({label, std::move(value)});
  };
  row("seeds", seeds_text(hunt));
  if (const auto seeds = hunt.seeds_to_first_find()) {
    row("first find", fmt::format("after {} and {}", counted(*seeds, "seed"),
                                  scenario::duration_text(hunt.timing.first_find.value_or(0s))));
  }
  row("median seed", fmt::format("{} s simulated, {}, {}", figure(hunt.simulated_s.median()),
                                 counted(hunt.records.median(), "record"),
                                 counted(hunt.faults.median(), "fault")));
  const auto finished = static_cast<std::int64_t>(std::max<std::uint64_t>(hunt.records.size(), 1));
  row("mean seed", fmt::format("{}, {} of CPU", counted(hunt.mean_messages(), "message"),
                               scenario::duration_text(hunt.timing.cpu / finished)));
  row("traces", fmt::format("digest {:016x}; {} run twice", hunt.trace_digest,
                            counted(hunt.rechecked, "seed")));
  row("probes",
      fmt::format("{} of {} reached", hunt.probes.size() - hunt.probes_never_reached().size(),
                  hunt.probes.size()));
  return facts;
}

std::string failure_text(const Failure& failure, const chaos::HuntTerms& terms, Colour colour) {
  std::string text = fmt::format("{} seed {} of {}\n", verdict_text(false, colour),
                                 failure.seeds.front(), subject_text(terms));
  text += violation_text(failure.violation, colour);
  if (failure.fails_without_defect) {
    text += fmt::format("  {}\n", painted("It fails without the defect too", style::bad, colour));
  }
  if (!failure.repro.empty()) {
    text += fmt::format("  Repro:  {}, with {}\n", terminal_text(failure.repro),
                        shrinking_text(failure));
  }
  return text + fmt::format("  Replay: {}\n", terminal_text(replay_command(failure, terms)));
}

std::string hunt_summary_text(const HuntResult& hunt, Colour colour) {
  std::string text = fmt::format("{} {}  ({})\n", verdict_text(hunt.failures.empty(), colour),
                                 outcome_text(hunt), subject_text(hunt.terms));
  for (const Failure& failure : hunt.failures) {
    text += row_text(counted(failure.count, "seed"),
                     fmt::format("{}: {}", terminal_text(kind_of(failure.violation)),
                                 failed_seeds_text(failure)),
                     colour);
  }
  if (hunt.seeds.size() == 0) return text;
  return text + facts_text(facts_of(hunt), colour) + missed_probes_text(hunt, colour);
}

}  // namespace faultline::report
