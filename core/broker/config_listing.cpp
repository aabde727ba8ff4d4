#include "core/broker/config_listing.hpp"

#include <algorithm>

namespace faultline::broker {
namespace {

using wire::ConfigSource;
using Listed = ConfigListing::value_type;

Listed list_setting(const SettingDescription& setting, const Properties& overrides) {
  Listed listed{.name = std::string(setting.name), .config_type = setting.type};
  auto& sources = listed.synonyms;
  if (const auto own = overrides.find(setting.name); own != overrides.end()) {
    sources.push_back({listed.name, own->second, ConfigSource::dynamic_topic_config});
  }
  const std::string broker_name(setting.broker_name);
  if (setting.value != setting.default_value) {
    sources.push_back({broker_name, setting.value, ConfigSource::static_broker_config});
  }
  if (!broker_name.empty()) {
    sources.push_back({broker_name, setting.default_value, ConfigSource::default_config});
  }
  listed.value = sources.empty() ? setting.value : sources.front().value;
  if (!sources.empty()) listed.config_source = sources.front().source;
  return listed;
}

ConfigListing list_settings(std::vector<SettingDescription> settings, const Properties& overrides) {
  for (const auto& [name, value] : overrides) {
    if (std::ranges::count(settings, name, &SettingDescription::name) > 0) continue;
    settings.push_back({.name = name, .type = SettingType::string});
  }
  std::ranges::sort(settings, {}, &SettingDescription::name);
  ConfigListing listing;
  for (const auto& setting : settings) listing.push_back(list_setting(setting, overrides));
  return listing;
}

}  // namespace

ConfigListing list_topic_config(const Properties& overrides, const BrokerSettings& broker) {
  return list_settings(describe_in_full(broker.topic_defaults), overrides);
}

ConfigListing list_broker_config(const BrokerSettings& broker) {
  auto settings = describe_in_full(broker);
  const auto add = [&](std::string_view name, SettingType type, std::string value,
                       std::string by_default) {
    settings.push_back({name, name, type, std::move(value), std::move(by_default)});
  };
  add("broker.id", SettingType::int32, std::to_string(broker.broker_id.value), "-1");
  add("broker.rack", SettingType::string, broker.broker_rack, "");
  add("log.dirs", SettingType::string, broker.log_dir, "");
  ConfigListing listing = list_settings(std::move(settings), {});
  for (Listed& listed : listing) listed.read_only = true;
  return listing;
}

}  // namespace faultline::broker
