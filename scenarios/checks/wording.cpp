#include "scenarios/checks/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace faultline::scenario {

std::string with_commas(std::int64_t number) {
  std::string digits = std::to_string(number);
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t end = digits.size(); end > sign + 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string amount_text(double amount) {
  return amount < 100 ? fmt::format("{:.3g}", amount) : with_commas(std::llround(amount));
}

std::string bytes_text(double bytes) {
  if (bytes >= 1e6) return amount_text(bytes / 1e6) + " MB";
  if (bytes >= 1e3) return amount_text(bytes / 1e3) + " kB";
  return amount_text(bytes) + " B";
}

std::string duration_text(Duration duration) {
  const double seconds = to_seconds(duration);
  const double size = std::abs(seconds);
  if (size == 0) return "0 ms";
  // Each bound is where three digits would round up to 1,000.
  if (size < 0.0009995) return fmt::format("{:.3g} us", seconds * 1e6);
  if (size < 0.9995) return fmt::format("{:.3g} ms", seconds * 1e3);
  if (size < 999.5) return fmt::format("{:.3g} s", seconds);
  return with_commas(std::llround(seconds)) + " s";
}

std::string list_of(std::span<const std::string> items, std::size_t most) {
  const std::size_t shown = std::min(items.size(), most);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  if (shown < items.size()) {
    text += fmt::format(" and {} more", with_commas(std::ssize(items.subspan(shown))));
  }
  return text;
}

}  // namespace faultline::scenario
