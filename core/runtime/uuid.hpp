#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/runtime/ids.hpp"

namespace faultline {

/// As Kafka writes topic and cluster ids: 22 letters of URL-safe base 64.
std::string format_uuid(const Uuid& id);
std::optional<Uuid> parse_uuid(std::string_view text);

}  // namespace faultline
