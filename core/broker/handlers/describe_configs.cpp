#include <set>

#include "core/broker/config_listing.hpp"
#include "core/broker/handlers/handlers.hpp"

namespace faultline::broker {
namespace {

Result<ConfigListing, controller::Refusal> configs_of(Node& node, wire::ResourceType type,
                                                      const std::string& name) {
  using controller::Refusal;
  if (type == wire::ResourceType::topic) {
    const auto* topic = node.cluster().topic(name);
    if (topic != nullptr) return list_topic_config(topic->config, node.settings);
    if (!wire::is_legal_topic_name(name)) return illegal_topic_name();
    return Refusal{ErrorCode::unknown_topic_or_partition, "There is no such topic."};
  }
  if (type != wire::ResourceType::broker) {
    return Refusal{ErrorCode::invalid_request, "Only topics and brokers have settings."};
  }
  const auto& dynamic = node.cluster().broker_config();
  if (name.empty()) return list_broker_defaults(dynamic.shared, node.settings);
  if (name == std::to_string(node.settings.broker_id.value)) {
    return list_broker_config(dynamic.own, dynamic.shared, node.settings);
  }
  return Refusal{ErrorCode::invalid_request, "Ask a broker itself for its settings."};
}

void serve_describe_configs(Node& node, Caller& caller, wire::DescribeConfigsRequest& request) {
  wire::DescribeConfigsResponse response;
  std::set<std::pair<wire::ResourceType, std::string_view>> answered;
  for (const auto& [type, name, keys] : request.resources) {
    if (!answered.emplace(type, name).second) continue;
    auto& result = response.results.emplace_back();
    result = {.resource_type = type, .resource_name = name};
    auto configs = configs_of(node, type, name);
    if (!configs) {
      set_refusal(result, configs.error());
      continue;
    }
    for (auto& config : *configs) {
      if (keys && !keys->empty() && std::ranges::count(*keys, config.name) == 0) continue;
      if (!request.include_synonyms) config.synonyms.clear();
      result.configs.push_back(std::move(config));
    }
  }
  caller.reply<wire::DescribeConfigsRequest>(response);
}

}  // namespace

void add_describe_config_handlers(ApiTable& apis) { apis.add(serve_describe_configs); }

}  // namespace faultline::broker
