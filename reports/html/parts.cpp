#include "reports/html/parts.hpp"

#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

Markup duration_cell(Duration duration) {
  return number_cell(to_seconds(duration), Markup("{}", scenario::duration_text(duration)));
}

}  // namespace

Markup verdict_badge(bool passed) {
  return Markup(R"(<span class="badge {}">{}</span>)", passed ? "good" : "bad",
                verdict_text(passed, Colour::off));
}

Markup page_header(const Markup& badge, std::string_view title, std::string_view subtitle) {
  return Markup(R"(<header><h1>{} <span>{}</span></h1><p class="quiet">{}</p></header>)", badge,
                title, subtitle);
}

Markup section(std::string_view id, std::string_view title, const Markup& content) {
  if (content.empty()) return {};
  return Markup("\n<section id=\"{}\"><h2>{}</h2>\n{}</section>", id, title, content);
}

Markup time_label(Duration at, Times times) {
  if (times == Times::plain) return Markup(R"(<span class="time">{}</span>)", time_stamp(at));
  return Markup(R"(<a class="time" href="#at={}">{}</a>)", to_seconds(at), time_stamp(at));
}

Markup story_list(std::span<const scenario::StoryLine> story, Times times) {
  if (story.empty()) return {};
  Markup lines;
  for (const auto& [at, text] : story) {
    lines += Markup("<li>{}<p>{}</p></li>\n", time_label(at, times), text);
  }
  return Markup(R"(<ol class="story">{}</ol>)", lines);
}

Markup violation_card(const scenario::Violation& violation, Times times, const Markup& more) {
  const bool fails = violation.expectation == scenario::Expectation::none;
  return Markup(R"(<article class="card {}"><h3><b>{}</b> {}</h3>{}<p>{}</p>{}</article>)",
                fails ? "bad" : "caution", check_text(violation), violation.message,
                story_list(violation.story, times), violation.advice, more);
}

Markup command_box(std::string_view command) {
  return Markup(R"(<div class="command"><code>{}</code></div>)", command);
}

Markup fact_list(const std::vector<Fact>& facts) {
  if (facts.empty()) return {};
  Markup entries;
  for (const auto& [label, value] : facts)
    entries += Markup("<dt>{}</dt><dd>{}</dd>\n", label, value);
  return Markup(R"(<dl class="facts">{}</dl>)", entries);
}

Markup note_list(std::span<const std::string> notes, std::string_view look) {
  if (notes.empty()) return {};
  Markup items;
  for (const std::string& note : notes) items += Markup("<li>{}</li>\n", note);
  return Markup(R"(<ul class="notes {}">{}</ul>)", look, items);
}

Markup text_heading(std::string_view title) { return Markup(R"(<th scope="col">{}</th>)", title); }

Markup number_heading(std::string_view title) {
  return Markup(R"(<th scope="col" class="number">{}</th>)", title);
}

Markup number_cell(double order, const Markup& content) {
  return Markup(R"(<td data-order="{}">{}</td>)", order, content);
}

Markup count_cell(std::int64_t count, bool is_harm) {
  const Markup text("{}", scenario::with_commas(count));
  return number_cell(static_cast<double>(count),
                     is_harm && count > 0 ? Markup(R"(<b class="bad">{}</b>)", text) : text);
}

Markup sortable_table(std::string_view caption, const Markup& head, const Markup& body) {
  return Markup(R"(<div class="scroller" role="region" tabindex="0" aria-label="{}">)"
                R"(<table class="sortable"><thead>{}</thead><tbody>{}</tbody></table></div>)",
                caption, head, body);
}

Markup figure_headings() {
  Markup headings;
  for (const char* title : {"acknowledged", "failed", "lost", "duplicated", "records/s", "ack p50",
                            "ack p99", "end-to-end p99", "max lag", "unavailable"}) {
    headings += number_heading(title);
  }
  return headings;
}

Markup figure_cells(const scenario::Figures& figures) {
  const scenario::RecordCounts& records = figures.records;
  const double rate = figures.throughput.records_per_s();
  const Markup none = Markup("<td></td>");
  return count_cell(records.acked) + count_cell(records.failed, true) +
         count_cell(records.lost, true) + count_cell(records.duplicated, true) +
         number_cell(rate, Markup("{}", scenario::amount_text(rate))) +
         (records.acked > 0 ? duration_cell(figures.ack_latency.p50) : none) +
         (records.acked > 0 ? duration_cell(figures.ack_latency.p99) : none) +
         (records.consumed > 0 ? duration_cell(figures.end_to_end.p99) : none) +
         count_cell(figures.max_lag_records) + duration_cell(figures.unavailable);
}

}  // namespace faultline::report
