#pragma once

#include <optional>
#include <string>

#include "core/settings/names.hpp"
#include "scenarios/cluster/run.hpp"

namespace faultline::report {

inline constexpr Named<LogLevel> log_levels[] = {
    {"debug", LogLevel::debug},
    {"info", LogLevel::info},
    {"warning", LogLevel::warning},
    {"error", LogLevel::error},
};

/// With its newline.
std::string log_line_text(const scenario::LogLine& line);

/// What is wrong with asking for the log of `node`, if anything. Empty asks for every node's.
std::optional<std::string> unknown_log_node(const std::string& node,
                                            const scenario::Scenario& scenario);

}  // namespace faultline::report
