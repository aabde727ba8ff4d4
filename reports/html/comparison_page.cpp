#include <algorithm>
#include <utility>

#include "chaos/compare/comparison.hpp"
#include "reports/html.hpp"
#include "reports/html/frame.hpp"
#include "reports/html/json_text.hpp"
#include "reports/html/parts.hpp"
#include "reports/replay.hpp"
#include "reports/shortlist.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

using chaos::FigureSpec;
using chaos::Variant;

constexpr std::size_t most_misses_told = 24;

/// The figures that some variant has.
std::vector<FigureSpec> figures_in(const chaos::Comparison& comparison) {
  std::vector<FigureSpec> present;
  for (const FigureSpec& figure : chaos::figures()) {
    const auto has_it = [&](const Variant& each) { return each[figure.figure].has_value(); };
    if (std::ranges::any_of(comparison.variants, has_it)) present.push_back(figure);
  }
  return present;
}

Markup spread_cell(const std::optional<chaos::Spread>& spread, const FigureSpec& figure) {
  if (!spread) return Markup("<td></td>");
  const std::string least = to_text(spread->least, figure.unit);
  const std::string most = to_text(spread->most, figure.unit);
  Markup content("{}", to_text(spread->median, figure.unit));
  if (figure.unit == chaos::Unit::records && spread->most > 0) {
    content = Markup(R"(<b class="bad">{}</b>)", content);
  }
  if (least != most) content += Markup("<small>{} – {}</small>", least, most);
  return number_cell(spread->median, content);
}

Markup standing_cells(const Variant& variant) {
  const Markup standing = variant.beaten_by ? Markup("beaten by #{}", *variant.beaten_by + 1)
                                            : Markup(R"(<b class="good">unbeaten</b>)");
  Markup expect = variant.meets_expect()
                      ? Markup(R"(<b class="good">met</b>)")
                      : Markup(R"(<b class="bad">missed {}/{}</b><small>{}</small>)",
                               variant.runs.size() - variant.passes, variant.runs.size(),
                               scenario::list_of(variant.misses));
  // Otherwise one that is allowed to lose records would look like one that keeps them.
  if (const std::string checks = broken_checks_text(variant);
      variant.meets_expect() && !checks.empty()) {
    expect += Markup(R"(<small class="bad">fails {}</small>)", checks);
  }
  return Markup("<td>{}</td><td>{}</td>", standing, expect);
}

/// How page/comparison.js labels an axis.
std::string_view unit_name(chaos::Unit unit) {
  switch (unit) {
    case chaos::Unit::milliseconds: return "ms";
    case chaos::Unit::bytes:
    case chaos::Unit::bytes_per_s: return "bytes";
    case chaos::Unit::records:
    case chaos::Unit::records_per_s: break;
  }
  return "records";
}

class ComparisonPage {
 public:
  explicit ComparisonPage(const chaos::Comparison& comparison) : comparison_(comparison) {}

  std::string write(std::string_view version) const {
    Page page{.title = comparison_.scenario + ", compared", .version = version};
    page.body = page_header({}, comparison_.scenario, scope()) + answer();
    page.body += section("variants", "Variants", table());
    if (!figures_.empty()) {
      page.body += section(
          "charts", "Charts",
          Markup(R"(<noscript><p class="quiet">The charts need JavaScript.</p></noscript>)"));
      page.data = data();
      page.scripts = {"chart", "comparison"};
    }
    page.body += section("missed", "Missed", misses());
    page.body += section("trust", "How far to trust this", note_list(comparison_.notes, ""));
    return document_of(page);
  }

 private:
  std::size_t number(const Variant& variant) const { return &variant - variants_.data() + 1; }

  std::string scope() const {
    const auto& seeds = comparison_.seeds;
    std::string text = scenario::count_of(std::ssize(variants_), "variant");
    text += seeds.size() == 1 ? fmt::format(" on seed {}", seeds.front())
                              : fmt::format(" on seeds {}..{}", seeds.front(), seeds.back());
    for (const std::string& setting : comparison_.overrides) text += " · " + setting;
    return text;
  }

  Markup answer() const {
    if (shortlist_.variants.empty()) return {};
    Markup chips;
    for (const Variant* variant : shortlist_.variants) {
      chips += Markup("<li><b>#{}</b> {}</li>", number(*variant), comparison_.label_of(*variant));
    }
    return Markup(R"(<article class="card {}"><h3>{}</h3><ul class="chips">{}</ul>{}</article>)",
                  shortlist_.recommended ? "good" : "caution", shortlist_.heading, chips,
                  trade_offs());
  }

  Markup trade_offs() const {
    Markup rows;
    for (const auto& [figure, best, worst, leaders] : shortlist_.trade_offs) {
      rows += Markup("<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n", figure, best, worst,
                     numbers_of(leaders, comparison_));
    }
    if (rows.empty()) return {};
    return Markup(R"(<table class="trade-offs"><tr><th>where they differ<th>best mean)"
                  R"(<th>worst mean<th>the best are</tr>{}</table>)",
                  rows);
  }

  Markup head() const {
    Markup sections(R"(<td></td><td colspan="{}"></td>)", comparison_.keys.size() + 2);
    Markup titles = text_heading("#");
    for (const std::string& key : comparison_.keys) titles += text_heading(key);
    titles += text_heading("standing") + text_heading("expect");
    std::string_view current;
    for (const FigureSpec& figure : figures_) {
      titles += number_heading(figure.title);
      if (std::exchange(current, figure.section) == figure.section) continue;
      sections += Markup(R"(<th scope="colgroup" colspan="{}">{}</th>)",
                         std::ranges::count(figures_, current, &FigureSpec::section), current);
    }
    titles += text_heading("copies at ack") + text_heading("limited by");
    return Markup(R"(<tr>{}<td colspan="2"></td></tr><tr>{}</tr>)", sections, titles);
  }

  Markup row(const Variant& variant) const {
    Markup cells(R"(<th scope="row">#{}</th>)", number(variant));
    for (const std::string& value : variant.values) cells += Markup("<td>{}</td>", value);
    if (variant.skipped) {
      cells += Markup(R"(<td colspan="{}" class="quiet wraps">skipped: {}</td>)",
                      figures_.size() + 4, *variant.skipped);
    } else {
      cells += standing_cells(variant);
      for (const FigureSpec& figure : figures_)
        cells += spread_cell(variant[figure.figure], figure);
      cells += Markup(R"(<td>{}</td><td class="wraps">{}</td>)", to_text(variant.copies),
                      variant.bottleneck.text);
    }
    return Markup("<tr data-number=\"{}\">{}</tr>\n", number(variant), cells);
  }

  Markup table() const {
    Markup rows;
    for (const Variant& variant : variants_) rows += row(variant);
    return sortable_table("Variants", head(), rows) +
           Markup(
               R"(<p class="quiet small">A figure is the median of the seeds, above their range. A heading sorts the table, and the bars below.</p>)");
  }

  Markup misses() const {
    Markup cards;
    std::size_t count = 0;
    for (const Variant& variant : variants_) {
      const auto run = std::ranges::find_if_not(variant.runs, &scenario::RunResult::passed);
      if (run == variant.runs.end() || ++count > most_misses_told) continue;
      cards += Markup(
          "<details><summary><b>#{}</b> {}: {}</summary>{}</details>\n", number(variant),
          comparison_.label_of(variant), scenario::list_of(variant.misses),
          violation_card(run->violations.front(), Times::plain, command_box(replay_command(*run))));
    }
    if (count <= most_misses_told) return cards;
    return cards + Markup(R"(<p class="quiet">{} more are left out. --json has them.</p>)",
                          count - most_misses_told);
  }

  std::string data() const {
    Json json{{"figures", Json::array()}, {"variants", Json::array()}};
    for (const FigureSpec& figure : figures_) {
      json["figures"].push_back({{"key", figure.key},
                                 {"section", figure.section},
                                 {"title", fmt::format("{}: {}", figure.section, figure.title)},
                                 {"unit", unit_name(figure.unit)},
                                 {"moreIsBetter", figure.more_is_better()}});
    }
    for (const Variant& variant : variants_) {
      if (variant.skipped) continue;
      Json spreads = Json::array();
      for (const FigureSpec& figure : figures_) {
        const std::optional<chaos::Spread>& spread = variant[figure.figure];
        spreads.push_back(spread ? Json{three_places(spread->least), three_places(spread->median),
                                        three_places(spread->most)}
                                 : Json());
      }
      json["variants"].push_back(
          {{"number", number(variant)},
           {"label", comparison_.label_of(variant)},
           {"values", variant.values},
           {"unbeaten", variant.unbeaten()},
           {"fails", !variant.meets_expect() || !broken_checks_text(variant).empty()},
           {"spreads", std::move(spreads)}});
    }
    return compact(json);
  }

  const chaos::Comparison& comparison_;
  const std::vector<Variant>& variants_ = comparison_.variants;
  const std::vector<FigureSpec> figures_ = figures_in(comparison_);
  const Shortlist shortlist_ = shortlist_of(comparison_);
};

}  // namespace

std::string comparison_page(const chaos::Comparison& comparison, std::string_view version) {
  return ComparisonPage(comparison).write(version);
}

}  // namespace faultline::report
