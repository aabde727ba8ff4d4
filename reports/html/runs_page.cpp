#include <algorithm>

#include "reports/html.hpp"
#include "reports/html/frame.hpp"
#include "reports/html/parts.hpp"
#include "reports/replay.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

using scenario::RunResult;

constexpr std::size_t most_run_rows = 2000;
constexpr std::size_t most_failures_told = 50;

Markup failure_cards(std::span<const RunResult* const> failures) {
  Markup cards;
  for (const RunResult* run : failures) {
    const Markup more = Markup(R"(<p class="quiet">{}, seed {} · {}</p>)", run->scenario, run->seed,
                               terms_text(*run)) +
                        command_box(replay_command(*run));
    cards += violation_card(run->violations.front(), Times::plain, more);
  }
  return cards;
}

Markup run_row(const RunResult& run) {
  std::vector<std::string> checks;
  for (const scenario::Violation& violation : run.violations) {
    const std::string check = check_text(violation);
    if (std::ranges::count(checks, check) == 0) checks.push_back(check);
  }
  return Markup("<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td>{}{}</tr>\n",
                verdict_badge(run.passed()), run.scenario, run.seed, scenario::list_of(checks),
                count_cell(std::ssize(run.faults)), figure_cells(run.totals));
}

/// Those that failed come first.
Markup run_table(std::span<const RunResult> runs) {
  Markup rows;
  std::size_t count = 0;
  for (const bool passed : {false, true}) {
    for (const RunResult& run : runs) {
      if (run.passed() == passed && ++count <= most_run_rows) rows += run_row(run);
    }
  }
  const Markup head("<tr>{}{}{}{}{}{}</tr>", text_heading("verdict"), text_heading("scenario"),
                    text_heading("seed"), text_heading("violations"), number_heading("faults"),
                    figure_headings());
  return sortable_table("Runs", head, rows);
}

}  // namespace

std::string runs_page(std::span<const RunResult> runs, std::string_view version) {
  std::vector<const RunResult*> failures = first_failures(runs);
  std::vector<std::string> left_out;
  if (failures.size() > most_failures_told) {
    left_out.push_back(fmt::format("Runs failed in {} ways. The first {} are told.",
                                   failures.size(), most_failures_told));
    failures.resize(most_failures_told);
  }
  if (runs.size() > most_run_rows) {
    left_out.push_back(fmt::format("The table has {} of the runs, those that failed first.",
                                   scenario::with_commas(most_run_rows)));
  }

  Page page{.title = outcome_text(runs), .version = version};
  page.body = page_header(verdict_badge(failures.empty()), page.title,
                          "For a timeline, run one seed with --html.");
  if (std::ranges::any_of(runs, rests_on_safer_rule)) {
    page.body += Markup(R"(<p class="quiet small">{}</p>)", safer_rule_note);
  }
  page.body += section("failures", "The first failure of each kind", failure_cards(failures));
  page.body += section("runs", "Runs", run_table(runs));
  page.body += section("left-out", "Left out", note_list(left_out));
  return document_of(page);
}

}  // namespace faultline::report
