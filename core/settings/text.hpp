#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace faultline {

/// Without white space at either end.
std::string_view trim(std::string_view text);

/// ASCII only.
std::string lower_case(std::string_view text);

/// The trimmed pieces between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

/// "a, b or c".
std::string alternatives(std::span<const std::string_view> words);

/// Input made fit for a message: in quotes, with control characters escaped, and cut if long.
std::string quote(std::string_view text);

}  // namespace faultline
