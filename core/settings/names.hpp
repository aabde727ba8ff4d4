#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/assert.hpp"

namespace faultline {

/// How input spells a value.
template <class Value>
struct Named {
  std::string_view name;
  Value value;
};

/// The first spelling of `value` in a table of Named, which has to have one.
template <class Table, class Value>
std::string_view name_in(const Table& table, Value value) {
  for (const auto& entry : table) {
    if (entry.value == value) return entry.name;
  }
  fail_assertion(__FILE__, __LINE__, "a value has no name");
}

template <class Table>
auto value_in(const Table& table, std::string_view name)
    -> std::optional<decltype(std::begin(table)->value)> {
  for (const auto& entry : table) {
    if (entry.name == name) return entry.value;
  }
  return std::nullopt;
}

/// The `name` of each element.
template <class Table>
std::vector<std::string_view> names_in(const Table& table) {
  std::vector<std::string_view> names;
  for (const auto& entry : table) names.emplace_back(entry.name);
  return names;
}

/// The candidate that `word` is most likely a slip for; the earlier of two equally near. Empty if
/// there are none.
std::string_view nearest_name(std::string_view word, std::span<const std::string_view> candidates);

/// Ends a message about an unknown `word` with the nearest candidate, and with the whole list if
/// that is short and nothing on it is close: `; did you mean "partitions"?`.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace faultline
