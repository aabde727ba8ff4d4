#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/settings/description.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

enum class ResourceType : std::int8_t { unknown = 0, topic = 2, broker = 4, broker_logger = 8 };

/// Where a setting's value comes from. The Java client rejects `unknown`.
enum class ConfigSource : std::int8_t {
  unknown = 0,
  dynamic_topic_config = 1,
  dynamic_broker_config = 2,
  dynamic_default_broker_config = 3,
  static_broker_config = 4,
  default_config = 5,
};

struct DescribeConfigsResponse {
  struct Synonym {
    std::string name;
    std::optional<std::string> value;
    ConfigSource source = ConfigSource::default_config;

    static void fields(auto& self, auto& io) { io(self.name, self.value, self.source); }
    bool operator==(const Synonym&) const = default;
  };

  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    ConfigSource config_source = ConfigSource::default_config;
    bool is_sensitive = false;
    std::vector<Synonym> synonyms;
    SettingType config_type = SettingType::unknown;
    std::optional<std::string> documentation;

    static void fields(auto& self, auto& io) {
      io(self.name, self.value, self.read_only, self.config_source, self.is_sensitive,
         self.synonyms);
      if (io.since(3)) io(self.config_type, self.documentation);
    }
    bool operator==(const Config&) const = default;
  };

  struct Resource {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ResourceType resource_type = ResourceType::unknown;
    std::string resource_name;
    std::vector<Config> configs;

    static void fields(auto& self, auto& io) {
      io(self.error_code, self.error_message, self.resource_type, self.resource_name, self.configs);
    }
    bool operator==(const Resource&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Resource> results;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.results); }
  bool operator==(const DescribeConfigsResponse&) const = default;
};

struct DescribeConfigsRequest {
  static constexpr Api api{
      .key = ApiKey::describe_configs, .min_version = 1, .max_version = 4, .first_flexible = 4};
  using Response = DescribeConfigsResponse;

  struct Resource {
    ResourceType resource_type = ResourceType::unknown;
    std::string resource_name;
    /// Null asks for all.
    std::optional<std::vector<std::string>> configuration_keys;

    static void fields(auto& self, auto& io) {
      io(self.resource_type, self.resource_name, self.configuration_keys);
    }
    bool operator==(const Resource&) const = default;
  };

  std::vector<Resource> resources;
  bool include_synonyms = false;
  bool include_documentation = false;

  static void fields(auto& self, auto& io) {
    io(self.resources, self.include_synonyms);
    if (io.since(3)) io(self.include_documentation);
  }
  bool operator==(const DescribeConfigsRequest&) const = default;
};

}  // namespace faultline::wire
