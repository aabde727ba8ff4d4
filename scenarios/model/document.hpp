#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/result.hpp"

namespace faultline::scenario {

/// A JSON value. It keeps the JSON library in one file, and remembers what --set put there.
struct JsonNode {
  enum class Type : std::uint8_t { null, boolean, number, string, list, object };

  Type type = Type::null;
  /// A scalar's content. A whole number has neither fraction nor exponent.
  std::string text;
  /// Its name, if it is a member of an object.
  std::string key;
  /// A list's items, or an object's members in order of key.
  std::vector<JsonNode> children;
  /// The KEY=VALUE that made it. Empty if it comes from the file.
  std::string_view set_by;

  const JsonNode* find(std::string_view name) const;
  /// The member called `name`, added as a null if there was none.
  JsonNode& member(std::string_view name);
  void set(std::string_view name, JsonNode value);
  void erase(std::string_view name);
};

/// Whether the keys under this top-level key are the user's own names, not words of the format.
constexpr bool holds_named_parts(std::string_view key) {
  return key == "topics" || key == "producers" || key == "groups" || key == "pipelines" ||
         key == "processes";
}

struct JsonError {
  /// A path, or a line and a column.
  std::string where;
  std::string problem;
};

/// Allows comments and a byte-order mark. Refuses a duplicated key, and a document over the limits.
Result<JsonNode, JsonError> parse_json(std::string_view text);

/// `text` in quotes, escaped. Bytes that are not UTF-8 become U+FFFD.
std::string string_literal(std::string_view text);

/// "faults[0].kind" from "faults[0]" and "kind". A key that would not print well is quoted.
std::string path_to_member(std::string_view path, std::string_view key);
std::string path_to_item(std::string_view path, std::size_t index);

}  // namespace faultline::scenario
