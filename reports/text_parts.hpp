#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/text.hpp"

/// What the text reports share, with each other and with the pages.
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

/// "durability", or "durability (allowed)".
std::string check_text(const scenario::Violation& violation);

/// "behaves like kafka-4, with the defect ..."
std::string terms_text(const scenario::RunResult& run);
std::vector<std::string> warnings_of(const scenario::RunResult& run);

/// A pass under Faultline's own election rule can be a failure on Apache Kafka.
bool rests_on_safer_rule(const scenario::RunResult& run);
inline constexpr std::string_view safer_rule_note =
    "Apache Kafka is less safe: to judge it, --set cluster.behaves_like=kafka-4 or kafka-3";

/// "3 of 20 runs failed, over 20 min of simulated time"
std::string outcome_text(std::span<const scenario::RunResult> runs);
/// The first run to fail in each way.
std::vector<const scenario::RunResult*> first_failures(std::span<const scenario::RunResult> runs);

struct Fact {
  std::string label;
  std::string value;
};

std::vector<Fact> facts_of(const scenario::RunResult& run);

// These are whole lines, indented.

/// What broke, the story and the advice.
std::string violation_text(const scenario::Violation& violation, Colour colour);
std::string row_text(std::string_view label, std::string_view value, Colour colour);
std::string facts_text(const std::vector<Fact>& facts, Colour colour);

}  // namespace faultline::report
