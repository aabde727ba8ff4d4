#include "core/settings/names.hpp"

#include <algorithm>
#include <numeric>

#include "core/settings/text.hpp"

namespace faultline {
namespace {

/// Case and the choice of separator are the commonest slips, so they count for nothing.
std::string fold(std::string_view name) {
  constexpr std::size_t longest_compared = 100;
  std::string folded = lower_case(name.substr(0, longest_compared));
  std::ranges::replace_if(folded, [](char c) { return c == '_' || c == '-' || c == ' '; }, '.');
  return folded;
}

/// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t substitution = from[i - 1] == to[j - 1] ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + substitution});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// From 0, for the same name, to 100. A name with words left out or added counts as close.
std::size_t unlikeness(std::string_view word, std::string_view candidate) {
  const std::string left = fold(word);
  const std::string right = fold(candidate);
  const std::size_t longer = std::max({left.size(), right.size(), std::size_t{1}});
  const std::size_t percent = 100 * edit_distance(left, right) / longer;
  const bool contained =
      std::min(left.size(), right.size()) >= 4 &&
      (left.find(right) != std::string::npos || right.find(left) != std::string::npos);
  return contained ? percent / 2 : percent;
}

}  // namespace

std::string_view nearest_name(std::string_view word, std::span<const std::string_view> candidates) {
  const auto nearest = std::ranges::min_element(
      candidates, {}, [word](std::string_view candidate) { return unlikeness(word, candidate); });
  return nearest == candidates.end() ? std::string_view() : *nearest;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
  constexpr std::size_t close = 40;
  constexpr std::size_t longest_list = 16;
  if (candidates.empty()) return "; there are none";
  const std::string_view nearest = nearest_name(word, candidates);
  if (unlikeness(word, nearest) <= close) return fmt::format("; did you mean {}?", quote(nearest));
  if (candidates.size() <= longest_list) return "; expected " + alternatives(candidates);
  return "; the nearest is " + quote(nearest);
}

}  // namespace faultline
