#pragma once

#include "core/wire/messages/describe_configs.hpp"

namespace faultline::wire {

struct AlterConfigsResponse {
  struct Resource {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ResourceType resource_type = ResourceType::unknown;
    std::string resource_name;

    static void fields(auto& self, auto& io) {
      io(self.error_code, self.error_message, self.resource_type, self.resource_name);
    }
    bool operator==(const Resource&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Resource> responses;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.responses); }
  bool operator==(const AlterConfigsResponse&) const = default;
};

/// Replaces all of a resource's own settings.
struct AlterConfigsRequest {
  static constexpr Api api{
      .key = ApiKey::alter_configs, .min_version = 0, .max_version = 2, .first_flexible = 2};
  using Response = AlterConfigsResponse;

  struct Config {
    std::string name;
    std::optional<std::string> value;

    static void fields(auto& self, auto& io) { io(self.name, self.value); }
    bool operator==(const Config&) const = default;
  };

  struct Resource {
    ResourceType resource_type = ResourceType::unknown;
    std::string resource_name;
    std::vector<Config> configs;

    static void fields(auto& self, auto& io) {
      io(self.resource_type, self.resource_name, self.configs);
    }
    bool operator==(const Resource&) const = default;
  };

  std::vector<Resource> resources;
  bool validate_only = false;

  static void fields(auto& self, auto& io) { io(self.resources, self.validate_only); }
  bool operator==(const AlterConfigsRequest&) const = default;
};

}  // namespace faultline::wire
