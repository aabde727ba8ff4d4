#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/runtime/time.hpp"

// Quantities as people write them. Each is none unless the whole text is understood.

namespace faultline::scenario {

/// "250ms", "1.5 s", "1m30s", "-2h". Anything beyond a century comes back as `forever`.
std::optional<Duration> parse_duration(std::string_view text);

/// "512B", "5MB", "64MiB".
std::optional<double> parse_bytes(std::string_view text);

/// "5MB/s", "1Gbit/s", "100Mbps".
std::optional<double> parse_bytes_per_second(std::string_view text);

/// In the largest unit that divides it, so that parse_duration gives it back.
std::string format_duration(Duration duration);

}  // namespace faultline::scenario
