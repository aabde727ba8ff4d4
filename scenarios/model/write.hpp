#pragma once

#include <concepts>
#include <string>

#include "scenarios/model/document.hpp"
#include "scenarios/model/fault.hpp"

// Scenarios as a person would write them.

namespace faultline::scenario {

JsonNode json_string(std::string text);
JsonNode json_integer(std::integral auto number) {
  return {.type = JsonNode::Type::number, .text = std::to_string(number)};
}
/// In the fewest digits that read back as `number`.
JsonNode json_number(double number);
/// "250ms", "12.5s", "2m", "forever".
JsonNode json_duration(Duration duration);

/// The loader reads it back as `fault`, but for the length of an instant one, which has no effect.
JsonNode to_json(const Fault& fault);
JsonNode to_json(const std::vector<Fault>& faults);

/// With keys in the order that the manual gives them, a line for each fault and operation, and a
/// final newline. parse_json reads it back as `document`.
std::string format_json(const JsonNode& document);
/// In the same order, without any newline.
std::string on_one_line(const JsonNode& node);

}  // namespace faultline::scenario
