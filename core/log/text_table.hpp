#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Kafka's checkpoint files are text: a version (0), a count, and that many lines of words.
namespace faultline::log {

using TextRow = std::vector<std::string_view>;

/// `lines` are `count` in number, and each ends in a newline.
std::string format_table(std::size_t count, std::string_view lines);

/// None unless the file is whole and every row has `columns` words.
std::optional<std::vector<TextRow>> parse_table(std::string_view text, std::size_t columns);

/// False unless all of `text` is a number that fits and is not negative.
template <std::integral T>
bool parse_natural(std::string_view text, T& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() && text.front() != '-';
}

}  // namespace faultline::log
