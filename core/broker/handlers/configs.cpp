#include "core/broker/handlers/handlers.hpp"
#include "core/broker/topic_config.hpp"

namespace faultline::broker {
namespace {

using Configs = std::vector<wire::DescribeConfigsResponse::Config>;

Configs describe_broker_config(const BrokerSettings& settings) {
  const Properties defaults = describe(BrokerSettings());
  Configs configs;
  for (const auto& [name, value] : describe(settings)) {
    configs.push_back({.name = name,
                       .value = value,
                       .read_only = true,
                       .config_source = value == defaults.at(name)
                                            ? wire::ConfigSource::default_config
                                            : wire::ConfigSource::static_broker_config});
  }
  return configs;
}

Result<Configs, controller::Refusal> configs_of(Node& node, wire::ResourceType type,
                                                const std::string& name) {
  using controller::Refusal;
  if (type == wire::ResourceType::topic) {
    const auto* topic = node.cluster().topic(name);
    if (topic != nullptr) return describe_topic_config(topic->config, node.settings);
    return Refusal{ErrorCode::unknown_topic_or_partition, "There is no such topic."};
  }
  if (type != wire::ResourceType::broker) {
    return Refusal{ErrorCode::invalid_request, "Only topics and brokers have settings."};
  }
  // The empty name stands for cluster-wide overrides, of which there are none.
  if (name.empty()) return Configs();
  if (name == std::to_string(node.settings.broker_id.value)) {
    return describe_broker_config(node.settings);
  }
  return Refusal{ErrorCode::invalid_request, "Ask a broker itself for its settings."};
}

void serve_describe_configs(Node& node, Caller& caller, wire::DescribeConfigsRequest& request) {
  wire::DescribeConfigsResponse response;
  for (const auto& resource : request.resources) {
    auto& result = response.results.emplace_back();
    result = {.resource_type = resource.resource_type, .resource_name = resource.resource_name};
    auto configs = configs_of(node, resource.resource_type, resource.resource_name);
    if (!configs) {
      result.error_code = configs.error().code;
      result.error_message = configs.error().message;
      continue;
    }
    result.configs = std::move(*configs);
    const auto& keys = resource.configuration_keys;
    if (!keys || keys->empty()) continue;
    std::erase_if(result.configs,
                  [&](const auto& config) { return std::ranges::count(*keys, config.name) == 0; });
  }
  caller.reply<wire::DescribeConfigsRequest>(response);
}

}  // namespace

void add_config_handlers(ApiTable& apis) { apis.add(serve_describe_configs); }

}  // namespace faultline::broker
