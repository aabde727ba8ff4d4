#include "core/settings/description.hpp"

#include <algorithm>

#include "core/settings/declaration.hpp"
#include "core/settings/unmodelled.hpp"

namespace faultline {
namespace {

/// The three lists declare the same fields in the same order, synonyms aside. `on_broker` ends
/// before the settings that only a topic has.
std::vector<SettingDescription> describe_declared(settings::Settings in_force,
                                                  settings::Settings by_default,
                                                  settings::Settings on_broker) {
  for (settings::Settings* list : {&in_force, &by_default, &on_broker}) {
    std::erase_if(*list, [](const settings::Setting& setting) { return !setting.print; });
  }
  std::vector<SettingDescription> descriptions;
  for (std::size_t i = 0; i < in_force.size(); ++i) {
    descriptions.push_back({in_force[i].name, i < on_broker.size() ? on_broker[i].name : "",
                            in_force[i].type, in_force[i].print(), by_default[i].print()});
  }
  return descriptions;
}

settings::Problem check_type(SettingType type, std::string_view text) {
  bool flag = false;
  std::int32_t int32 = 0;
  std::int64_t int64 = 0;
  switch (type) {
    case SettingType::boolean: return settings::flag("", flag).assign(text);
    case SettingType::int32: return settings::number("", int32, INT32_MIN).assign(text);
    case SettingType::int64: return settings::number("", int64, INT64_MIN).assign(text);
    default: return {};
  }
}

}  // namespace

std::vector<SettingDescription> describe_in_full(const TopicSettings& settings) {
  using settings::Level;
  TopicSettings in_force = settings;
  TopicSettings by_default;
  auto descriptions = describe_declared(settings::declare(in_force, Level::topic),
                                        settings::declare(by_default, Level::topic),
                                        settings::declare(in_force, Level::broker));
  for (const auto& other : settings::unmodelled::current_topic) {
    const std::string value(other.default_value);
    descriptions.push_back({other.name, other.broker_name, other.type, value, value});
  }
  return descriptions;
}

std::vector<SettingDescription> describe_in_full(const BrokerSettings& settings) {
  BrokerSettings in_force = settings;
  BrokerSettings by_default;
  const settings::Settings declared = settings::declare(in_force);
  return describe_declared(declared, settings::declare(by_default), declared);
}

std::optional<SettingError> check_unmodelled_topic_settings(const Properties& overrides) {
  for (const auto& other : settings::unmodelled::current_topic) {
    const auto given = overrides.find(other.name);
    if (given == overrides.end()) continue;
    if (auto problem = check_type(other.type, trim(given->second))) {
      return SettingError{given->first, std::move(*problem)};
    }
  }
  constexpr std::string_view codecs[] = {"producer", "uncompressed", "gzip",
                                         "snappy",   "lz4",          "zstd"};
  const auto codec = overrides.find("compression.type");
  if (codec == overrides.end() || std::ranges::count(codecs, trim(codec->second)) > 0) return {};
  return SettingError{codec->first,
                      "unknown value " + quote(codec->second) + suggestion(codec->second, codecs)};
}

}  // namespace faultline
