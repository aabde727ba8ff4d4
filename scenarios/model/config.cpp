#include "scenarios/model/config.hpp"

#include <algorithm>

#include "core/settings/text.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/text_file.hpp"

namespace faultline::scenario {
namespace {

/// A list stands for its items with commas between, as Kafka writes one.
std::string setting_text(const Input& value) {
  if (!value.is(JsonNode::Type::list)) return value.scalar();
  std::string text;
  for (const Input& item : value.items()) text += (text.empty() ? "" : ",") + item.scalar();
  return text;
}

void limit_settings(const Input& where, std::size_t count) {
  if (count <= limits::settings) return;
  where.refuse(fmt::format("more settings than the limit of {}", limits::settings));
}

/// Producers and consumers often share one file, and each passes over the other's settings.
bool is_other_clients(std::string_view setting, SettingOwner owner) {
  using enum SettingOwner;
  return (owner == producer || owner == consumer) &&
         standing_of(setting, owner == producer ? consumer : producer) != Standing::unknown;
}

/// The owner that has the setting that is most like `setting`.
SettingOwner likeliest_owner(std::string_view setting, const std::vector<SettingOwner>& owners) {
  std::vector<std::string_view> nearest;
  for (const SettingOwner owner : owners) {
    nearest.push_back(nearest_name(setting, known_settings(owner)));
  }
  return owners[std::ranges::find(nearest, nearest_name(setting, nearest)) - nearest.begin()];
}

}  // namespace

std::string_view why_ignored(Standing standing) {
  switch (standing) {
    case Standing::identity: return "ignored, since the simulator names and places every node";
    case Standing::librdkafka_only:
      return R"(ignored, since the Java client has no such setting; see "defaults": "librdkafka")";
    default: return "a real Kafka setting that is not modelled, so it has no effect";
  }
}

Config::Config(const Input& part, std::vector<SettingOwner> owners, ClientDefaults library)
    : config_(part.section("config")), owners_(std::move(owners)), library_(library) {
  if (const auto file = part.find("config_file")) read_file(*file);
  read_inline(config_);
}

void Config::read_file(const Input& file) {
  const std::string path = beside(file.source().name, file.text());
  const auto text = read_text_file(path);
  if (!text) file.refuse(text.error().message);
  file.source().included.push_back(path);
  const auto location = [&](const std::string& setting) {
    return fmt::format("{}: {}: {}", file.location(), path, path_to_member("", setting));
  };
  const auto parsed = parse_properties(*text);
  if (!parsed) throw BadInput{location(parsed.error().name) + ": " + parsed.error().problem};
  limit_settings(file, parsed->size());
  for (const auto& [setting, value] : *parsed) {
    add(setting, {.value = value, .location = location(setting), .in_file = true});
  }
}

void Config::read_inline(const Input& config) {
  const std::vector<Input> settings = config.members();
  limit_settings(config, settings.size());
  for (const Input& setting : settings) {
    add(setting.key(), {.value = setting_text(setting), .location = setting.location()});
  }
}

void Config::add(const std::string& setting, Entry entry) {
  const auto ignore = [&](std::string_view reason) {
    config_.source().warnings.push_back(fmt::format("{}: {}", entry.location, reason));
  };
  Standing best = Standing::unknown;
  for (const SettingOwner owner : owners_) {
    const Standing standing = standing_of(setting, owner, library_);
    best = std::min(best, standing);
    if (standing == Standing::modelled) entry.owners.push_back(owner);
  }
  if (best == Standing::modelled) {
    entry.value = std::string(trim(entry.value));
    entries_.insert_or_assign(setting, std::move(entry));
    return;
  }
  if (best != Standing::unknown) return ignore(why_ignored(best));
  if (entry.in_file && is_other_clients(setting, owners_.front())) {
    return ignore(fmt::format("ignored, since it is not a {} setting", name(owners_.front())));
  }
  const SettingOwner owner = likeliest_owner(setting, owners_);
  throw BadInput{fmt::format("{}: {}", entry.location, explain_unknown(setting, owner))};
}

Properties Config::properties(SettingOwner owner) const {
  Properties properties;
  for (const auto& [setting, entry] : entries_) {
    if (std::ranges::count(entry.owners, owner) > 0) properties.emplace(setting, entry.value);
  }
  return properties;
}

std::string Config::location_of(std::string_view setting) const {
  const auto entry = entries_.find(setting);
  return entry != entries_.end() ? entry->second.location : config_.section(setting).location();
}

void Config::refuse(std::string_view setting, std::string_view problem) const {
  throw BadInput{fmt::format("{}: {}", location_of(setting), problem)};
}

void Config::warn(std::string_view setting, std::string_view problem) const {
  config_.source().warnings.push_back(fmt::format("{}: {}", location_of(setting), problem));
}

}  // namespace faultline::scenario
