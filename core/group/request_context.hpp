#pragma once

#include <cstdint>
#include <string_view>

namespace faultline::group {

/// Who sent a request, and in which version. The views need last only for the call.
struct RequestContext {
  std::string_view client_id;
  std::string_view client_host;
  std::int16_t version = 0;
};

}  // namespace faultline::group
