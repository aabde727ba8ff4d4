#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/result.hpp"

namespace faultline {

/// Settings as text, under Kafka's dotted names.
using Properties = std::map<std::string, std::string, std::less<>>;

/// Why a setting, or a line of a .properties file, was refused.
struct SettingError {
  std::string name;
  /// Reads on from the name: `expected a whole number, found "ten"`.
  std::string problem;
};

/// Reads Java's .properties format. Unlike Java it skips a byte-order mark, takes the text as
/// UTF-8, and refuses a name that is given two different values. With `repeated` the last
/// value wins instead, as in Java, and the name is noted there.
Result<Properties, SettingError> parse_properties(std::string_view text,
                                                  std::vector<std::string>* repeated = nullptr);

}  // namespace faultline
