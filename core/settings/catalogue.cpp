#include "core/settings/catalogue.hpp"

#include <algorithm>

#include "core/settings/declaration.hpp"
#include "core/settings/unmodelled.hpp"

namespace faultline {
namespace {

constexpr Named<SettingOwner> setting_owners[] = {
    {"broker", SettingOwner::broker},       {"topic", SettingOwner::topic},
    {"ZooKeeper", SettingOwner::zookeeper}, {"producer", SettingOwner::producer},
    {"consumer", SettingOwner::consumer},
};

/// Lists in the form of unmodelled.hpp.
struct OtherSettings {
  std::string_view identity;
  std::string_view own;
  std::string_view of_clients;
  std::string_view plugins;
  std::string_view librdkafka;
  std::span<const settings::unmodelled::TopicSetting> described;
};

OtherSettings other_settings(SettingOwner owner) {
  using namespace settings::unmodelled;
  switch (owner) {
    case SettingOwner::broker: return {broker_identity, broker, {}, security_and_metrics};
    case SettingOwner::topic: return {.own = topic, .described = current_topic};
    case SettingOwner::zookeeper: return {zookeeper_identity, zookeeper};
    case SettingOwner::producer:
      return {client_identity, producer, client, security_and_metrics, librdkafka};
    case SettingOwner::consumer:
      return {client_identity, consumer, client, security_and_metrics, librdkafka};
  }
  return {};
}

bool is_listed(std::string_view setting, std::string_view list) {
  return std::ranges::any_of(split(list, ' '), [setting](std::string_view entry) {
    return entry.ends_with('.') ? setting.starts_with(entry) : setting == entry;
  });
}

bool is_modelled(std::string_view setting, SettingOwner owner, ClientDefaults library) {
  return std::ranges::count(modelled_settings(owner, library), setting) > 0;
}

}  // namespace

std::string_view name(SettingOwner owner) { return name_in(setting_owners, owner); }

std::vector<std::string_view> modelled_settings(SettingOwner owner, ClientDefaults library) {
  const auto names_of = [](auto values, auto... options) {
    return names_in(settings::declare(values, options...));
  };
  switch (owner) {
    case SettingOwner::broker: return names_of(BrokerSettings());
    case SettingOwner::topic: return names_of(TopicSettings(), settings::Level::topic);
    case SettingOwner::zookeeper: return names_of(ZooKeeperSettings());
    case SettingOwner::producer: return names_of(ProducerSettings(), library);
    case SettingOwner::consumer: return names_of(ConsumerSettings(), library);
  }
  return {};
}

Standing standing_of(std::string_view setting, SettingOwner owner, ClientDefaults library) {
  if (is_modelled(setting, owner, library)) return Standing::modelled;
  const OtherSettings others = other_settings(owner);
  if (is_listed(setting, others.identity)) return Standing::identity;
  if (is_listed(setting, others.own) || is_listed(setting, others.of_clients) ||
      is_listed(setting, others.plugins) ||
      std::ranges::count(names_in(others.described), setting) > 0) {
    return Standing::not_modelled;
  }
  if (is_listed(setting, others.librdkafka) ||
      is_modelled(setting, owner, ClientDefaults::librdkafka)) {
    return library == ClientDefaults::java ? Standing::librdkafka_only : Standing::not_modelled;
  }
  return Standing::unknown;
}

std::vector<std::string_view> known_settings(SettingOwner owner) {
  std::vector<std::string_view> names = modelled_settings(owner, ClientDefaults::librdkafka);
  const OtherSettings others = other_settings(owner);
  for (const auto& setting : others.described) names.push_back(setting.name);
  for (const std::string_view list :
       {others.identity, others.own, others.of_clients, others.plugins}) {
    for (const std::string_view entry : split(list, ' ')) {
      if (!entry.ends_with('.')) names.push_back(entry);
    }
  }
  return names;
}

std::string explain_unknown(std::string_view setting, SettingOwner owner) {
  const std::string nearest = suggestion(setting, known_settings(owner));
  for (const auto& other : setting_owners) {
    if (standing_of(setting, other.value) == Standing::modelled) {
      return fmt::format("a {} setting, not a {} setting{}", other.name, name(owner), nearest);
    }
  }
  return fmt::format("unknown {} setting{}", name(owner), nearest);
}

}  // namespace faultline
