#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"
#include "core/wire/messages/describe_configs.hpp"

namespace faultline::wire {

struct CreateTopicsResponse {
  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    ConfigSource config_source = ConfigSource::default_config;
    bool is_sensitive = false;

    static void fields(auto& self, auto& io) {
      io(self.name, self.value, self.read_only, self.config_source, self.is_sensitive);
    }
    bool operator==(const Config&) const = default;
  };

  struct Topic {
    std::string name;
    Uuid topic_id{};
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::int32_t num_partitions = -1;
    std::int16_t replication_factor = -1;
    std::optional<std::vector<Config>> configs;
    std::optional<ErrorCode> topic_config_error_code;

    static void fields(auto& self, auto& io) {
      io(self.name);
      if (io.since(7)) io(self.topic_id);
      io(self.error_code, self.error_message);
      if (io.since(5)) io(self.num_partitions, self.replication_factor, self.configs);
    }
    static void tagged_fields(auto& self, auto& io) { io(0, self.topic_config_error_code); }
    bool operator==(const Topic&) const = default;
  };

  Millis throttle_time_ms{};
  std::vector<Topic> topics;

  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
  bool operator==(const CreateTopicsResponse&) const = default;
};

struct CreateTopicsRequest {
  static constexpr Api api{
      .key = ApiKey::create_topics, .min_version = 2, .max_version = 7, .first_flexible = 5};
  using Response = CreateTopicsResponse;

  struct Assignment {
    std::int32_t partition_index = 0;
    std::vector<BrokerId> broker_ids;

    static void fields(auto& self, auto& io) { io(self.partition_index, self.broker_ids); }
    bool operator==(const Assignment&) const = default;
  };

  struct Config {
    std::string name;
    std::optional<std::string> value;

    static void fields(auto& self, auto& io) { io(self.name, self.value); }
    bool operator==(const Config&) const = default;
  };

  struct Topic {
    std::string name;
    /// Both are -1 for the broker's default, and with `assignments`.
    std::int32_t num_partitions = -1;
    std::int16_t replication_factor = -1;
    std::vector<Assignment> assignments;
    std::vector<Config> configs;

    static void fields(auto& self, auto& io) {
      io(self.name, self.num_partitions, self.replication_factor, self.assignments, self.configs);
    }
    bool operator==(const Topic&) const = default;
  };

  std::vector<Topic> topics;
  Millis timeout_ms = 60s;
  bool validate_only = false;

  static void fields(auto& self, auto& io) { io(self.topics, self.timeout_ms, self.validate_only); }
  bool operator==(const CreateTopicsRequest&) const = default;
};

}  // namespace faultline::wire
