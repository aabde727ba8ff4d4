#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "reports/json_parts.hpp"

namespace faultline::report {

/// Without spaces. Bytes that are not UTF-8 become U+FFFD.
inline std::string compact(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace faultline::report
