#pragma once

#include <concepts>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "core/settings/broker_settings.hpp"
#include "core/settings/catalogue.hpp"
#include "core/settings/consumer_settings.hpp"
#include "core/settings/description.hpp"
#include "core/settings/names.hpp"
#include "core/settings/producer_settings.hpp"
#include "core/settings/text.hpp"
#include "core/settings/zookeeper_settings.hpp"

// How this folder declares a setting. Parsing, printing and the lists of names all come from the
// declarations.

namespace faultline::settings {

/// What is wrong with a value, if anything.
using Problem = std::optional<std::string>;

/// A name tied to a field of one settings object, which has to outlive it.
struct Setting {
  std::string_view name;
  std::function<Problem(std::string_view)> assign;
  /// Empty for a synonym.
  std::function<std::string()> print;
  SettingType type = SettingType::string;
};

/// Applied in order: of two names for one field, the later wins.
using Settings = std::vector<Setting>;

inline constexpr std::int64_t int_max = std::numeric_limits<std::int32_t>::max();
inline constexpr std::int64_t long_max = std::numeric_limits<std::int64_t>::max();

/// Kafka 3's least segment size. Kafka 4 asks for 1 MiB, which a short run would never fill.
inline constexpr std::int64_t min_segment_bytes = 14;

Result<std::int64_t, std::string> parse_integer(std::string_view text, std::int64_t min,
                                                std::int64_t max);

template <std::integral Field>
Setting number(std::string_view name, Field& field, std::int64_t min, Field unit = 1) {
  const auto assign = [&field, min, unit](std::string_view text) -> Problem {
    const auto value = parse_integer(text, min, std::numeric_limits<Field>::max() / unit);
    if (!value) return value.error();
    field = static_cast<Field>(*value * unit);
    return std::nullopt;
  };
  Setting setting{name, assign, [&field, unit] { return std::to_string(field / unit); }};
  setting.type = sizeof(Field) == sizeof(std::int64_t) ? SettingType::int64 : SettingType::int32;
  return setting;
}

/// A whole number of `unit`.
struct TimeRange {
  std::int64_t min = 0;
  std::int64_t max = int_max;
  Duration unit = 1ms;
  /// The number that stands for `forever`.
  std::optional<std::int64_t> unlimited;
};

Setting period(std::string_view name, Duration& field, TimeRange range = {});
/// From 0 to 1.
Setting fraction(std::string_view name, double& field);
Setting flag(std::string_view name, bool& field);
Setting words(std::string_view name, std::string& field);

/// One of the names in `table`, written in any case.
template <class Field, std::size_t Count>
Setting choice(std::string_view name, Field& field, const Named<Field> (&table)[Count]) {
  const auto assign = [&field, &table](std::string_view text) -> Problem {
    for (const Named<Field>& entry : table) {
      if (lower_case(entry.name) != lower_case(text)) continue;
      field = entry.value;
      return std::nullopt;
    }
    return "unknown value " + quote(text) + suggestion(text, names_in(table));
  };
  return {name, assign, [&field, &table] { return std::string(name_in(table, field)); }};
}

Setting typed(SettingType type, Setting setting);

/// A second name for a field, which is read but not printed.
Setting synonym(Setting setting);

/// Assigns every setting that `properties` names, and refuses names that Kafka does not have.
std::optional<SettingError> assign_all(const Settings& settings, const Properties& properties,
                                       SettingOwner owner);
Properties print_all(const Settings& settings);

void append(Settings& settings, const Settings& more);

/// Whether topic settings go by their own names or by those of the broker-wide defaults.
enum class Level : std::uint8_t { topic, broker };

Settings declare(TopicSettings& topic, Level level);
Settings declare(BrokerSettings& broker);
Settings declare(ZooKeeperSettings& zookeeper);
Settings declare_shared(ClientSettings& client, ClientDefaults library);
Settings declare(ProducerSettings& producer, ClientDefaults library);
Settings declare(ConsumerSettings& consumer, ClientDefaults library);

/// The parts of parsing that producers and consumers share.
void use_librdkafka_defaults(ClientSettings& client);
void reconcile_backoffs(ClientSettings& client, const Properties& given, ClientDefaults library);

}  // namespace faultline::settings
