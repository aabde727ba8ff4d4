#pragma once

#include <string>
#include <vector>

#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct ApiVersionsResponse {
  struct ApiVersion {
    ApiKey api_key{};
    std::int16_t min_version = 0;
    std::int16_t max_version = 0;

    static void fields(auto& self, auto& io) {
      io(self.api_key, self.min_version, self.max_version);
    }
    bool operator==(const ApiVersion&) const = default;
  };

  ErrorCode error_code = ErrorCode::none;
  std::vector<ApiVersion> api_keys;
  Millis throttle_time_ms{};

  // Kafka's tagged fields are left out: older releases of librdkafka cannot skip them.
  static void fields(auto& self, auto& io) {
    io(self.error_code, self.api_keys);
    if (io.since(1)) io(self.throttle_time_ms);
  }
  bool operator==(const ApiVersionsResponse&) const = default;
};

/// The entry by which a server announces that it serves `api`.
constexpr ApiVersionsResponse::ApiVersion advertise(const Api& api) {
  return {api.key, api.advertised_min_version, api.max_version};
}

struct ApiVersionsRequest {
  static constexpr Api api{
      .key = ApiKey::api_versions, .min_version = 0, .max_version = 3, .first_flexible = 3};
  using Response = ApiVersionsResponse;

  std::string client_software_name;
  std::string client_software_version;

  static void fields(auto& self, auto& io) {
    if (io.since(3)) io(self.client_software_name, self.client_software_version);
  }
  bool operator==(const ApiVersionsRequest&) const = default;
};

}  // namespace faultline::wire
