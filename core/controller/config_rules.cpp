#include "core/controller/config_rules.hpp"

#include <algorithm>
#include <set>

#include "core/settings/declaration.hpp"
#include "core/settings/description.hpp"
#include "core/settings/text.hpp"

namespace faultline::controller {
namespace {

/// The last has no effect with one log directory, but kafka-reassign-partitions may set it.
constexpr std::string_view dynamic_broker_settings[] = {
    "leader.replication.throttled.rate", "follower.replication.throttled.rate",
    "replica.alter.log.dirs.io.max.bytes.per.second"};

Refusal bad_setting(std::string_view name, std::string_view problem) {
  return {wire::ErrorCode::invalid_config, fmt::format("{}: {}", quote(name), problem)};
}

Refusal bad_edit(std::string_view name, std::string_view problem) {
  return {wire::ErrorCode::invalid_request, bad_setting(name, problem).message};
}

Refusal config_too_large() {
  return {wire::ErrorCode::invalid_config,
          fmt::format("A topic's settings can take at most {} bytes.", max_config_bytes)};
}

/// Anything else might not come back from the znode's JSON as it went in.
bool is_printable(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
}

/// The list that an append or a subtraction starts from. None if the setting is not a list.
std::optional<std::string> list_in_force(const std::string& name, const Properties& config,
                                         const TopicSettings& defaults) {
  for (const SettingDescription& setting : describe_in_full(defaults)) {
    if (setting.name != name || setting.type != SettingType::list) continue;
    return config.contains(name) ? config.at(name) : setting.value;
  }
  return std::nullopt;
}

std::string edit_list(std::string_view list, const wire::ConfigEdit& edit) {
  std::vector<std::string_view> items = split(list, ',');
  for (const std::string_view item : split(*edit.value, ',')) {
    if (edit.config_operation == wire::ConfigOperation::subtract) {
      std::erase(items, item);
    } else if (std::ranges::find(items, item) == items.end()) {
      items.push_back(item);
    }
  }
  std::string edited;
  for (const std::string_view item : items) edited.append(edited.empty() ? "" : ",").append(item);
  return edited;
}

}  // namespace

std::size_t size_in_bytes(const Properties& config) {
  std::size_t bytes = 0;
  for (const auto& [name, value] : config) bytes += name.size() + value.size();
  return bytes;
}

Result<TopicSettings, Refusal> resolve_config(const Properties& config,
                                              const TopicSettings& defaults) {
  if (size_in_bytes(config) > max_config_bytes) return config_too_large();
  const auto resolved = parse_topic_settings(config, defaults);
  if (const auto error = resolved ? check_unmodelled_topic_settings(config) : resolved.error()) {
    return bad_setting(error->name, error->problem);
  }
  for (const auto& [name, value] : config) {
    if (!is_printable(name) || !is_printable(value)) {
      return bad_setting(name, "expected printable ASCII");
    }
    if (name == "remote.storage.enable" && lower_case(trim(value)) == "true") {
      return bad_setting(name, "this cluster has no remote storage");
    }
  }
  return *resolved;
}

Result<Properties, Refusal> edit_config(Properties config,
                                        const std::vector<wire::ConfigEdit>& edits,
                                        const TopicSettings& defaults) {
  using wire::ConfigOperation;
  std::set<std::string_view> named;
  for (const wire::ConfigEdit& edit : edits) {
    const auto& [name, operation, value] = edit;
    if (!named.insert(name).second) return bad_edit(name, "named twice");
    if (operation == ConfigOperation::remove) {
      config.erase(name);
    } else if (!value) {
      return bad_edit(name, "has no value");
    } else if (operation == ConfigOperation::set) {
      config[name] = *value;
    } else if (operation != ConfigOperation::append && operation != ConfigOperation::subtract) {
      return bad_edit(name, "unknown operation");
    } else if (const auto list = list_in_force(name, config, defaults)) {
      config[name] = edit_list(*list, edit);
    } else {
      return bad_setting(name, "not a list");
    }
  }
  return config;
}

Result<BrokerId, Refusal> broker_of_resource(std::string_view name) {
  if (name.empty()) return BrokerId();
  const auto id = settings::parse_integer(name, 0, INT32_MAX);
  if (!id) return Refusal{wire::ErrorCode::invalid_request, quote(name) + " is no broker's id."};
  return BrokerId(static_cast<std::int32_t>(*id));
}

bool is_dynamic(std::string_view name) {
  return std::ranges::count(dynamic_broker_settings, name) > 0;
}

std::optional<Refusal> check_broker_config(const Properties& config) {
  constexpr std::size_t longest_value = 64;
  for (const auto& [name, value] : config) {
    if (!is_dynamic(name)) {
      return bad_edit(
          name, "cannot be changed at run time: edit server.properties and restart the broker");
    }
    if (!is_printable(value) || value.size() > longest_value) {
      return bad_edit(name, "expected a number of bytes a second");
    }
    if (const auto rate = settings::parse_integer(trim(value), 0, INT64_MAX); !rate) {
      return bad_edit(name, rate.error());
    }
  }
  return std::nullopt;
}

}  // namespace faultline::controller
