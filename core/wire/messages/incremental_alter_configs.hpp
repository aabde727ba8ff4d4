#pragma once

#include "core/wire/messages/alter_configs.hpp"

namespace faultline::wire {

/// `append` and `subtract` are for settings that are lists.
enum class ConfigOperation : std::int8_t { set = 0, remove = 1, append = 2, subtract = 3 };

struct ConfigEdit {
  std::string name;
  ConfigOperation config_operation = ConfigOperation::set;
  std::optional<std::string> value;

  static void fields(auto& self, auto& io) { io(self.name, self.config_operation, self.value); }
  bool operator==(const ConfigEdit&) const = default;
};

/// Changes the settings that it names, and leaves the others.
struct IncrementalAlterConfigsRequest {
  static constexpr Api api{.key = ApiKey::incremental_alter_configs,
                           .min_version = 0,
                           .max_version = 1,
                           .first_flexible = 1};
  using Response = AlterConfigsResponse;

  struct Resource {
    ResourceType resource_type = ResourceType::unknown;
    std::string resource_name;
    std::vector<ConfigEdit> configs;

    static void fields(auto& self, auto& io) {
      io(self.resource_type, self.resource_name, self.configs);
    }
    bool operator==(const Resource&) const = default;
  };

  std::vector<Resource> resources;
  bool validate_only = false;

  static void fields(auto& self, auto& io) { io(self.resources, self.validate_only); }
  bool operator==(const IncrementalAlterConfigsRequest&) const = default;
};

}  // namespace faultline::wire
