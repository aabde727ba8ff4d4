#include <algorithm>

#include "reports/html.hpp"
#include "reports/html/frame.hpp"
#include "reports/html/loss_cards.hpp"
#include "reports/html/parts.hpp"
#include "reports/html/timeline_json.hpp"
#include "reports/replay.hpp"
#include "reports/rerun.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

using scenario::RunResult;
using scenario::Timeline;

constexpr std::size_t most_topics = 100;
/// Of violations, of warnings, and of the rows of figures, which have one for each operation.
constexpr std::size_t most_of_a_list = 50;

template <class Item>
std::vector<Item> first_of(std::vector<Item> items, std::size_t most, std::string_view noun,
                           std::vector<std::string>& left_out) {
  if (items.size() > most) {
    left_out.push_back(fmt::format("Of {}, the first {} are shown.",
                                   scenario::count_of(std::ssize(items), noun), most));
    items.resize(most);
  }
  return items;
}

Markup headline_figures(const scenario::Figures& figures) {
  const scenario::RecordCounts& records = figures.records;
  Markup tiles;
  const auto tile = [&](std::string_view label, const std::string& value, bool is_harm = false) {
    tiles += Markup(R"(<div><dt>{}</dt><dd class="{}">{}</dd></div>)", label, is_harm ? "bad" : "",
                    value);
  };
  tile("acknowledged", scenario::with_commas(records.acked));
  tile("lost", scenario::with_commas(records.lost), records.lost > 0);
  tile("duplicated", scenario::with_commas(records.duplicated), records.duplicated > 0);
  tile("failed", scenario::with_commas(records.failed), records.failed > 0);
  tile("ack p99", records.acked > 0 ? scenario::duration_text(figures.ack_latency.p99) : "-");
  tile("unavailable", scenario::duration_text(figures.unavailable));
  return Markup(R"(<dl class="tiles">{}</dl>)", tiles);
}

/// page/timeline.js fills it in.
Markup timeline_frame() {
  return Markup(R"(<noscript><p class="quiet">The timeline needs JavaScript.</p></noscript>
<div id="toolbar" class="toolbar"></div>
<div id="plot" tabindex="0" role="application" aria-label="Timeline" aria-describedby="keys"></div>
<p id="keys" class="quiet small">Drag to zoom in, and double-click to see it all. Ctrl with the wheel zooms, and Shift with it pans.
<br>Keys: <kbd>←</kbd> <kbd>→</kbd> move the cursor, or with <kbd>Shift</kbd> pan; <kbd>↑</kbd> <kbd>↓</kbd> choose a lane;
<kbd>+</kbd> <kbd>-</kbd> <kbd>0</kbd> zoom.</p>)");
}

Markup event_list(const Timeline& timeline) {
  if (timeline.events.empty()) return {};
  return Markup(R"(<details id="events"><summary>{}</summary>{}</details>)",
                scenario::count_of(std::ssize(timeline.events), "event"),
                story_list(timeline.events, Times::linked));
}

Markup topic_table(const std::vector<scenario::TopicFigures>& topics) {
  if (topics.size() < 2) return {};
  Markup rows;
  for (const auto& [topic, figures] : topics) {
    rows += Markup("<tr><td>{}</td>{}</tr>\n", topic, figure_cells(figures));
  }
  return sortable_table("Topics", Markup("<tr>{}{}</tr>", text_heading("topic"), figure_headings()),
                        rows);
}

/// `remark` goes under the command that repeats the run.
std::string page_of_run(const RunResult& run, const Timeline& timeline, std::string_view version,
                        const Markup& remark) {
  // A run that crashed, or hit a limit, leaves none.
  const bool has_timeline = timeline.end > 0s;
  std::vector<std::string> left_out = timeline.left_out;

  Markup body = page_header(verdict_badge(run.passed()), run.scenario,
                            fmt::format("seed {} · {}", run.seed, terms_text(run)));
  if (!timeline.description.empty()) body += Markup("<p>{}</p>", timeline.description);
  for (const auto& violation : first_of(run.violations, most_of_a_list, "violation", left_out)) {
    body += violation_card(violation, has_timeline ? Times::linked : Times::plain);
  }
  body += note_list(first_of(warnings_of(run), most_of_a_list, "warning", left_out), "caution");
  body += command_box(replay_command(run)) + remark;
  if (rests_on_safer_rule(run)) body += Markup(R"(<p class="quiet small">{}</p>)", safer_rule_note);
  body += headline_figures(run.totals);
  if (has_timeline)
    body += section("timeline", "Timeline", timeline_frame() + event_list(timeline));
  body += section("losses", "Lost records", loss_cards(timeline.losses));
  const Markup facts = fact_list(first_of(facts_of(run), most_of_a_list, "figure", left_out));
  body += section("figures", "Figures",
                  facts + topic_table(first_of(run.topics, most_topics, "topic", left_out)));
  body += section("left-out", "Left out", note_list(left_out));

  Page page{.title = fmt::format("{} {}, seed {}", verdict_text(run.passed(), Colour::off),
                                 run.scenario, run.seed),
            .version = version};
  page.body = std::move(body);
  if (has_timeline) {
    page.data = timeline_json(timeline);
    page.scripts = {"chart", "lanes", "traffic", "timeline"};
  }
  return document_of(page);
}

}  // namespace

std::string run_page(const RunResult& run, const Timeline& timeline, std::string_view version) {
  return page_of_run(run, timeline, version, {});
}

std::string rerun_page(const Rerun& rerun, const Timeline& timeline) {
  const bool differs = match_of(rerun) == HashMatch::differs;
  return page_of_run(
      rerun.result.value(), timeline, rerun.version,
      Markup(R"(<p class="lines small {}">{}</p>)", differs ? "bad" : "quiet", match_text(rerun)));
}

}  // namespace faultline::report
