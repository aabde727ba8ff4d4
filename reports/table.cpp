#include "reports/table.hpp"

#include <algorithm>
#include <utility>

#include "reports/escape.hpp"
#include "reports/text_parts.hpp"

namespace faultline::report {
namespace {

constexpr std::size_t gutter = 2;

bool begins_a_character(char byte) { return (byte & 0xc0) != 0x80; }

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, begins_a_character);
}

struct FittedColumn {
  Column cells;
  std::size_t width = 0;
};

FittedColumn fitted(Column cells, std::size_t most) {
  std::size_t width = 0;
  for (Cell& cell : cells) {
    cell.text = shortened(cell.text, most);
    width = std::max(width, width_of(cell.text));
  }
  return {std::move(cells), width};
}

std::size_t width_of(const std::vector<FittedColumn>& table) {
  std::size_t width = 0;
  for (const FittedColumn& column : table) width += gutter + column.width;
  return width;
}

std::string rows_of(const std::vector<FittedColumn>& table, Colour colour) {
  std::string lines;
  for (std::size_t row = 0; row < table.front().cells.size(); ++row) {
    std::size_t blanks = 0;
    for (const auto& [cells, width] : table) {
      const auto& [text, paint] = cells[row];
      blanks += gutter;
      if (!text.empty()) {
        const std::string_view shade = row == 0 ? style::faint : paint;
        lines.append(std::exchange(blanks, 0), ' ');
        lines += shade.empty() ? text : painted(text, shade, colour);
      }
      blanks += width - width_of(text);
    }
    lines += '\n';
  }
  return lines;
}

}  // namespace

std::string table_text(const std::vector<Column>& table, std::size_t leading, std::size_t columns,
                       Colour colour) {
  std::string lines;
  std::vector<FittedColumn> shown;
  std::size_t room = columns / 2;
  for (const Column& cells : table) {
    if (shown.size() == leading) room = columns - std::min(columns, width_of(shown) + gutter);
    FittedColumn column = fitted(cells, room);
    if (shown.size() > leading && width_of(shown) + gutter + column.width > columns) {
      lines += rows_of(shown, colour) + '\n';
      shown.resize(leading);
    }
    shown.push_back(std::move(column));
  }
  return lines + rows_of(shown, colour);
}

std::string wrapped(std::string_view lead, std::string_view text, std::size_t columns) {
  const std::string clean = terminal_text(text);
  std::string lines(lead);
  std::size_t used = lead.size();
  for (std::string_view rest = clean; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    if (used > lead.size() && used + 1 + width_of(word) > columns) {
      used = lead.size();
      lines += '\n' + std::string(used, ' ');
    } else if (used > lead.size()) {
      lines += ' ';
      ++used;
    }
    lines += word;
    used += width_of(word);
  }
  return lines + '\n';
}

std::string shortened(std::string_view text, std::size_t columns) {
  constexpr std::string_view dots = "...";
  std::string clean = terminal_text(text);
  if (width_of(clean) <= std::max(columns, dots.size())) return clean;
  std::size_t end = 0;
  for (std::size_t kept = dots.size(); kept < columns; ++kept) {
    while (!begins_a_character(clean[++end])) continue;
  }
  return clean.replace(end, std::string::npos, dots);
}

}  // namespace faultline::report
