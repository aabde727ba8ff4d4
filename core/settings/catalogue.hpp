#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings/client_settings.hpp"

// Tells a setting that Kafka has and we do not model from a misspelt one.

namespace faultline {

enum class SettingOwner : std::uint8_t { broker, topic, zookeeper, producer, consumer };

std::string_view name(SettingOwner owner);

/// From the most that Faultline knows of a name to the least.
enum class Standing : std::uint8_t {
  modelled,
  /// Says who or where a node is, as broker.id and bootstrap.servers do.
  identity,
  not_modelled,
  /// Only librdkafka has it, and the client is the Java one.
  librdkafka_only,
  unknown,
};

/// `library` matters for clients alone.
Standing standing_of(std::string_view setting, SettingOwner owner,
                     ClientDefaults library = ClientDefaults::java);

std::vector<std::string_view> modelled_settings(SettingOwner owner,
                                                ClientDefaults library = ClientDefaults::java);

/// Those that are modelled, and then the rest.
std::vector<std::string_view> known_settings(SettingOwner owner);

/// Says whose setting it is, if anyone's, and what `owner` has that is nearest.
std::string explain_unknown(std::string_view setting, SettingOwner owner);

}  // namespace faultline
