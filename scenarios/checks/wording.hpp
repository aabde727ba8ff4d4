#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/runtime/time.hpp"

/// Numbers and lists as a person writes them.
namespace faultline::scenario {

/// "3,981".
std::string with_commas(std::int64_t number);
/// "1 record", "3,981 records".
std::string count_of(std::int64_t count, std::string_view noun);
/// "0.25", "12.5", "3,981".
std::string amount_text(double amount);
/// "512 B", "1.44 MB".
std::string bytes_text(double bytes);
/// "250 us", "6.5 ms", "18 s": three significant digits at most.
std::string duration_text(Duration duration);
/// "a, b and c". Items past the first `most` are counted: "a, b and 5 more".
std::string list_of(std::span<const std::string> items, std::size_t most = 3);

}  // namespace faultline::scenario
