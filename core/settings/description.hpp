#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/settings/broker_settings.hpp"

namespace faultline {

/// The values are those of a DescribeConfigs response.
enum class SettingType : std::int8_t {
  unknown,
  boolean,
  string,
  int32,
  int16,
  int64,
  float64,
  list,
};

/// What Kafka tells its clients of a setting.
struct SettingDescription {
  std::string_view name;
  /// What a server.properties calls it. Empty if only topics have it.
  std::string_view broker_name;
  SettingType type;
  std::string value;
  std::string default_value;
};

/// Every topic setting of Kafka 4.1. Those that are not modelled have their defaults.
std::vector<SettingDescription> describe_in_full(const TopicSettings& settings);
/// Every modelled broker setting.
std::vector<SettingDescription> describe_in_full(const BrokerSettings& settings);

/// parse_topic_settings passes over a setting that is not modelled. This looks at whether its value
/// is of the right type.
std::optional<SettingError> check_unmodelled_topic_settings(const Properties& overrides);

}  // namespace faultline
