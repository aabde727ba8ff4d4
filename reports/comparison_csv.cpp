#include <fmt/core.h>

#include "reports/comparison.hpp"
#include "reports/escape.hpp"
#include "reports/json_parts.hpp"

namespace faultline::report {
namespace {

/// Each cell comes with the name of its column.
using CsvRow = std::vector<std::pair<std::string, std::string>>;

CsvRow csv_row(const chaos::Comparison& comparison, std::size_t index) {
  const chaos::Variant& variant = comparison.variants[index];
  CsvRow row{{"scenario", comparison.scenario}, {"variant", std::to_string(index + 1)}};
  for (std::size_t key = 0; key < comparison.keys.size(); ++key) {
    row.emplace_back(comparison.keys[key], variant.values[key]);
  }
  std::string misses;
  for (const std::string& miss : variant.misses) misses += (misses.empty() ? "" : "; ") + miss;
  row.insert(row.end(),
             {{"skipped", variant.skipped.value_or("")},
              {"unbeaten", fmt::format("{}", variant.unbeaten())},
              {"beaten_by", variant.beaten_by ? std::to_string(*variant.beaten_by + 1) : ""},
              {"meets_expect", fmt::format("{}", variant.meets_expect())},
              {"runs", std::to_string(variant.runs.size())},
              {"passes", std::to_string(variant.passes)},
              {"misses", misses},
              {"limited_by", variant.bottleneck.text},
              {"copies_at_ack", variant.skipped ? "" : to_text(variant.copies)}});

  constexpr std::pair<const char*, double chaos::Spread::*> parts[] = {
      {"", &chaos::Spread::median},
      {"_min", &chaos::Spread::least},
      {"_max", &chaos::Spread::most}};
  for (const chaos::FigureSpec& figure : chaos::figures()) {
    const auto& spread = variant[figure.figure];
    for (const auto& [suffix, part] : parts) {
      row.emplace_back(fmt::format("{}{}", figure.key, suffix),
                       spread ? fmt::format("{}", three_places((*spread).*part)) : "");
    }
  }
  return row;
}

std::string csv_line(const CsvRow& row, std::string CsvRow::value_type::* side) {
  std::string line;
  for (const auto& cell : row) line += csv_text(cell.*side) + (&cell == &row.back() ? "\r\n" : ",");
  return line;
}

}  // namespace

std::string comparison_csv(const chaos::Comparison& comparison) {
  std::string lines = csv_line(csv_row(comparison, 0), &CsvRow::value_type::first);
  for (std::size_t index = 0; index < comparison.variants.size(); ++index) {
    lines += csv_line(csv_row(comparison, index), &CsvRow::value_type::second);
  }
  return lines;
}

}  // namespace faultline::report
