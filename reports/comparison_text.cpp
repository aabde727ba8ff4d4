#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/comparison.hpp"
#include "reports/escape.hpp"
#include "reports/replay.hpp"
#include "reports/shortlist.hpp"
#include "reports/table.hpp"
#include "reports/text_parts.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

using chaos::Figure;
using chaos::FigureSpec;
using chaos::Variant;

constexpr std::size_t widest_values = 24;
constexpr std::size_t failures_told = 8;

/// "3.1 ms" if all seeds agree, "3.1 ms ±4%", or for a wide spread "0 (0..4,371)".
Cell spread_cell(const std::optional<chaos::Spread>& spread, const FigureSpec& figure) {
  if (!spread) return {"-", style::faint};
  const auto [least, median, most] = *spread;
  const auto text = [&](double value) { return to_text(value, figure.unit); };
  const double deviation = std::max(median - least, most - median);
  Cell cell{text(median), figure.unit == chaos::Unit::records && most > 0 ? style::bad : ""};
  if (deviation > median / 2) {
    cell.text += fmt::format(" ({}..{})", text(least), text(most));
  } else if (deviation > median / 100) {
    cell.text += fmt::format(" ±{:.0f}%", 100 * deviation / median);
  }
  return cell;
}

Cell expect_cell(const Variant& variant) {
  if (variant.meets_expect()) return {"met", style::good};
  return {fmt::format("missed {}/{}", variant.runs.size() - variant.passes, variant.runs.size()),
          style::bad};
}

Cell standing_cell(const Variant& variant) {
  if (variant.skipped) return {"skipped", style::caution};
  if (variant.beaten_by) return {fmt::format("beaten by #{}", *variant.beaten_by + 1)};
  return {"unbeaten", style::good};
}

class ComparisonText {
 public:
  ComparisonText(const chaos::Comparison& comparison, std::size_t columns, Colour colour)
      : comparison_(comparison), columns_(columns), colour_(colour) {}

  std::string write() const {
    std::string text = heading() + overview() + answer() + skipped();
    for (std::span<const FigureSpec> rest = chaos::figures(); !rest.empty();) {
      const auto count = std::ranges::count(rest, rest.front().section, &FigureSpec::section);
      text += section(rest.first(count));
      rest = rest.subspan(count);
    }
    text += failures();
    if (!comparison_.notes.empty()) text += title("How far to trust this");
    for (const std::string& note : comparison_.notes) text += wrapped("  - ", note, columns_);
    return text;
  }

 private:
  std::string title(std::string_view text) const {
    return '\n' + painted(text, style::strong, colour_) + '\n';
  }

  /// With a cell for each variant that ran, and if `all` for the others too.
  Column column(std::string_view name, bool all, auto cell_of) const {
    Column cells{{std::string(name)}};
    for (const Variant& variant : variants_) {
      if (all || !variant.skipped) cells.push_back(cell_of(variant));
    }
    return cells;
  }
  std::string number(const Variant& variant) const { return number_of(variant, comparison_); }
  std::string listed(const Variants& variants) const { return numbers_of(variants, comparison_); }
  Column numbers(bool all) const {
    return column("", all, [&](const Variant& variant) { return Cell{number(variant)}; });
  }

  std::string heading() const {
    const auto& seeds = comparison_.seeds;
    const std::string on =
        seeds.size() == 1
            ? fmt::format("seed {}", seeds.front())
            : fmt::format("seeds {}..{}; each figure is their median", seeds.front(), seeds.back());
    return wrapped("",
                   fmt::format("{}: {} on {}", comparison_.scenario,
                               scenario::count_of(std::ssize(variants_), "variant"), on),
                   columns_);
  }

  std::string overview() const {
    std::vector<Column> table{numbers(true)};
    for (std::size_t key = 0; key < comparison_.keys.size(); ++key) {
      table.push_back(column(comparison_.keys[key], true,
                             [key](const Variant& variant) { return Cell{variant.values[key]}; }));
    }
    table.push_back(column("copies at ack", true, [](const Variant& variant) {
      return variant.skipped ? Cell() : Cell{to_text(variant.copies)};
    }));
    table.push_back(column("standing", true, standing_cell));
    table.push_back(column("expect", true, [](const Variant& variant) {
      return variant.skipped ? Cell() : expect_cell(variant);
    }));
    const auto breaks_one = [](const Variant& each) { return !broken_checks_text(each).empty(); };
    if (std::ranges::any_of(variants_, breaks_one)) {
      table.push_back(column("fails", true, [](const Variant& variant) {
        return Cell{broken_checks_text(variant), style::bad};
      }));
    }
    return '\n' + table_text(table, 1, columns_, colour_);
  }

  std::string answer() const {
    const Shortlist list = shortlist_of(comparison_);
    if (list.variants.empty()) return {};
    std::string text =
        '\n' + wrapped("  ", fmt::format("{}: {}.", list.heading, listed(list.variants)), columns_);
    if (list.trade_offs.empty()) return text;
    std::vector<Column> table{
        {{"where they differ"}}, {{"best mean"}}, {{"worst mean"}}, {{"the best are"}}};
    for (const auto& [figure, best, worst, leaders] : list.trade_offs) {
      table[0].push_back({std::string(figure)});
      table[1].push_back({best});
      table[2].push_back({worst});
      table[3].push_back({listed(leaders)});
    }
    return text + '\n' + table_text(table, 1, columns_, colour_);
  }

  std::string skipped() const {
    std::map<std::string_view, Variants> by_reason;
    for (const Variant& variant : variants_) {
      if (variant.skipped) by_reason[*variant.skipped].push_back(&variant);
    }
    std::string lines;
    for (const auto& [reason, all] : by_reason) {
      lines += wrapped("  - ", fmt::format("{}: {}", listed(all), reason), columns_);
    }
    return lines.empty() ? lines : title("Skipped") + lines;
  }

  /// Leaves out the figures that no variant has.
  std::string section(std::span<const FigureSpec> figures) const {
    std::vector<Column> table{numbers(false), column("", false, [](const Variant& variant) {
                                std::string values;
                                for (const std::string& value : variant.values) {
                                  values += (values.empty() ? "" : " / ") + value;
                                }
                                return Cell{shortened(values, widest_values)};
                              })};
    const std::size_t leading = table.size();
    for (const FigureSpec& figure : figures) {
      const auto has_it = [&](const Variant& each) { return each[figure.figure].has_value(); };
      if (std::ranges::none_of(variants_, has_it)) continue;
      table.push_back(column(figure.title, false, [&](const Variant& variant) {
        return spread_cell(variant[figure.figure], figure);
      }));
    }
    if (table.size() == leading) return {};
    if (figures.front().figure == Figure::records_per_s) {
      table.push_back(column("limited by", false,
                             [](const Variant& variant) { return Cell{variant.bottleneck.text}; }));
    }
    std::string caption(figures.front().section);
    if (figures.front().figure == Figure::fault_records_per_s) caption += ", recovery included";
    return title(caption) + table_text(table, leading, columns_, colour_);
  }

  std::string failures() const {
    std::string lines;
    std::size_t told = 0;
    for (const Variant& variant : variants_) {
      const auto run = std::ranges::find_if_not(variant.runs, &scenario::RunResult::passed);
      if (run == variant.runs.end()) continue;
      const std::string lead = "  " + number(variant) + "  ";
      const std::string misses = scenario::list_of(variant.misses, variant.misses.size());
      if (++told > failures_told) {
        lines += wrapped(lead, misses, columns_);
        continue;
      }
      lines += wrapped(
          lead, fmt::format("{}. On seed {}: {}", misses, run->seed, run->violations[0].message),
          columns_);
      lines += std::string(lead.size(), ' ') + replay_line(*run) + '\n';
    }
    return lines.empty() ? lines : title("Missed") + lines;
  }

  /// One that spells out a fault plan can fill a screen.
  std::string replay_line(const scenario::RunResult& run) const {
    const bool has_plan =
        run.overrides.size() > comparison_.overrides.size() + comparison_.keys.size();
    return has_plan ? "--json gives its replay command" : terminal_text(replay_command(run));
  }

  const chaos::Comparison& comparison_;
  const std::vector<Variant>& variants_ = comparison_.variants;
  std::size_t columns_;
  Colour colour_;
};

}  // namespace

std::string comparison_text(const chaos::Comparison& comparison, std::size_t columns,
                            Colour colour) {
  return ComparisonText(comparison, columns, colour).write();
}

}  // namespace faultline::report
