#pragma once

#include <string>
#include <string_view>

#include "reports/text.hpp"

/// What the text reports share.
namespace faultline::report {

/// The parameters of a terminal's escape sequence.
namespace style {
inline constexpr std::string_view good = "1;32";
inline constexpr std::string_view bad = "1;31";
inline constexpr std::string_view caution = "33";
inline constexpr std::string_view strong = "1";
inline constexpr std::string_view faint = "2";
}  // namespace style

std::string painted(std::string_view text, std::string_view paint, Colour colour);
/// PASS or FAIL.
std::string verdict_text(bool passed, Colour colour);
/// "10.005s".
std::string time_stamp(Duration at);

/// "durability (lost)": what violations that are alike have in common.
std::string kind_of(const scenario::Violation& violation);

// These are whole lines, indented.

/// What broke, the story and the advice.
std::string violation_text(const scenario::Violation& violation, Colour colour);
std::string row_text(std::string_view label, std::string_view value, Colour colour);

}  // namespace faultline::report
