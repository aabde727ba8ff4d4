#include "core/broker/topic_config.hpp"

namespace faultline::broker {

std::vector<wire::DescribeConfigsResponse::Config> describe_topic_config(
    const Properties& overrides, const BrokerSettings& broker) {
  using wire::ConfigSource;
  const Properties defaults = describe(TopicSettings());
  Properties in_force = describe(broker.topic_defaults);
  for (const auto& [name, value] : overrides) in_force[name] = value;

  std::vector<wire::DescribeConfigsResponse::Config> configs;
  for (const auto& [name, value] : in_force) {
    ConfigSource source = ConfigSource::dynamic_topic_config;
    if (!overrides.contains(name)) {
      source = value == defaults.at(name) ? ConfigSource::default_config
                                          : ConfigSource::static_broker_config;
    }
    configs.push_back({.name = name, .value = value, .config_source = source});
  }
  return configs;
}

}  // namespace faultline::broker
