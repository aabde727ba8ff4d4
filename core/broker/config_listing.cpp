#include "core/broker/config_listing.hpp"

#include <algorithm>

#include "core/controller/config_rules.hpp"

namespace faultline::broker {
namespace {

using wire::ConfigSource;
using Listed = ConfigListing::value_type;

/// Settings from run time, and where they were set.
struct Layer {
  const Properties& values;
  ConfigSource source;
};
/// The one that prevails comes first.
using Layers = std::initializer_list<Layer>;

Listed list_setting(const SettingDescription& setting, Layers layers) {
  Listed listed{.name = std::string(setting.name), .config_type = setting.type};
  auto& sources = listed.synonyms;
  for (const auto& [values, source] : layers) {
    const auto found = values.find(setting.name);
    if (found != values.end()) sources.push_back({listed.name, found->second, source});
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

ConfigListing list_settings(std::vector<SettingDescription> settings, Layers layers) {
  for (const Layer& layer : layers) {
    for (const auto& [name, value] : layer.values) {
      if (std::ranges::count(settings, name, &SettingDescription::name) > 0) continue;
      settings.push_back({.name = name, .type = SettingType::string});
    }
  }
  std::ranges::sort(settings, {}, &SettingDescription::name);
  ConfigListing listing;
  for (const auto& setting : settings) listing.push_back(list_setting(setting, layers));
  return listing;
}

}  // namespace

ConfigListing list_topic_config(const Properties& overrides, const BrokerSettings& broker) {
  return list_settings(describe_in_full(broker.topic_defaults),
                       {{overrides, ConfigSource::dynamic_topic_config}});
}

ConfigListing list_broker_config(const Properties& own, const Properties& shared,
                                 const BrokerSettings& broker) {
  auto settings = describe_in_full(broker);
  const auto add = [&](std::string_view name, SettingType type, std::string value,
                       std::string by_default) {
    settings.push_back({name, name, type, std::move(value), std::move(by_default)});
  };
  add("broker.id", SettingType::int32, std::to_string(broker.broker_id.value), "-1");
  add("broker.rack", SettingType::string, broker.broker_rack, "");
  add("log.dirs", SettingType::string, broker.log_dir, "");
  ConfigListing listing =
      list_settings(std::move(settings), {{own, ConfigSource::dynamic_broker_config},
                                          {shared, ConfigSource::dynamic_default_broker_config}});
  for (Listed& listed : listing) listed.read_only = !controller::is_dynamic(listed.name);
  return listing;
}

ConfigListing list_broker_defaults(const Properties& shared, const BrokerSettings& broker) {
  ConfigListing listing = list_broker_config({}, shared, broker);
  std::erase_if(listing, [&](const Listed& listed) { return !shared.contains(listed.name); });
  for (Listed& listed : listing) listed.synonyms.resize(1);
  return listing;
}

}  // namespace faultline::broker
