#pragma once

#include <optional>
#include <string>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

enum class CoordinatorType : std::int8_t { group = 0, transaction = 1 };

struct FindCoordinatorResponse {
  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  BrokerId node_id;
  std::string host;
  std::int32_t port = -1;

  static void fields(auto& self, auto& io) {
    if (io.since(1)) io(self.throttle_time_ms);
    io(self.error_code);
    if (io.since(1)) io(self.error_message);
    io(self.node_id, self.host, self.port);
  }
  bool operator==(const FindCoordinatorResponse&) const = default;
};

struct FindCoordinatorRequest {
  static constexpr Api api{
      .key = ApiKey::find_coordinator, .min_version = 0, .max_version = 3, .first_flexible = 3};
  using Response = FindCoordinatorResponse;

  /// A group id or a transactional id.
  std::string key;
  CoordinatorType key_type = CoordinatorType::group;

  static void fields(auto& self, auto& io) {
    io(self.key);
    if (io.since(1)) io(self.key_type);
  }
  bool operator==(const FindCoordinatorRequest&) const = default;
};

}  // namespace faultline::wire
