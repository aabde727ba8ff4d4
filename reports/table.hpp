#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/text.hpp"

/// Text that fits a terminal. Each function returns whole lines.
namespace faultline::report {

struct Cell {
  std::string text;
  /// One of `style`, or empty.
  std::string_view paint;
};

/// Its title comes first.
using Column = std::vector<Cell>;

/// Columns that do not fit go on in a further table, which repeats the first `leading` ones.
std::string table_text(const std::vector<Column>& table, std::size_t leading, std::size_t columns,
                       Colour colour);

/// `lead` begins the first line, and the others are indented as far.
std::string wrapped(std::string_view lead, std::string_view text, std::size_t columns);

/// With "..." in place of what does not fit. It is not a whole line.
std::string shortened(std::string_view text, std::size_t columns);

}  // namespace faultline::report
