#include "core/log/text_table.hpp"

#include <fmt/core.h>

namespace faultline::log {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (true) {
    const std::size_t end = text.find(separator);
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

}  // namespace

std::string format_table(std::size_t count, std::string_view lines) {
  return fmt::format("0\n{}\n{}", count, lines);
}

std::optional<std::vector<TextRow>> parse_table(std::string_view text, std::size_t columns) {
  if (!text.starts_with("0\n") || !text.ends_with('\n')) return std::nullopt;
  text.remove_suffix(1);
  const auto lines = split(text, '\n');
  std::size_t count = 0;
  if (lines.size() < 2 || !parse_natural(lines[1], count) || count != lines.size() - 2) {
    return std::nullopt;
  }
  std::vector<TextRow> rows;
  for (std::size_t i = 2; i < lines.size(); ++i) {
    if (rows.emplace_back(split(lines[i], ' ')).size() != columns) return std::nullopt;
  }
  return rows;
}

}  // namespace faultline::log
