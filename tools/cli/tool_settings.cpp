#include "tools/cli/tool_settings.hpp"

#include "core/settings/catalogue.hpp"
#include "core/settings/text.hpp"
#include "scenarios/model/text_file.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

Properties read_client_file(const std::string& path) {
  const auto text = scenario::read_text_file(path);
  if (!text) throw UsageError(text.error().message);
  auto properties = parse_properties(*text);
  if (properties) return std::move(*properties);
  throw UsageError(
      fmt::format("{}: {}: {}", path, properties.error().name, properties.error().problem));
}

Properties gather_properties(const ToolArguments& arguments, SettingOwner owner,
                             Properties properties, const Properties& flags) {
  for (const std::string& option :
       {std::string("--command-config"), fmt::format("--{}.config", name(owner))}) {
    if (!arguments.has(option)) continue;
    for (const auto& [name, value] : read_client_file(arguments.text(option)))
      properties[name] = value;
  }
  const std::string option = fmt::format("--{}-property", name(owner));
  for (const std::string& assignment : arguments.all(option)) {
    const auto [name, value] = parse_assignment(option, assignment);
    properties[name] = value;
  }
  for (const auto& [name, value] : flags) properties[name] = value;
  if (arguments.has("--bootstrap-server")) {
    properties["bootstrap.servers"] = arguments.text("--bootstrap-server");
  }
  return properties;
}

/// Whether the setting is one for `owner` to parse. One file often serves all tools.
bool takes_effect(const std::string& name, const std::string& value, SettingOwner owner) {
  const bool is_protocol = name == "security.protocol";
  if (is_protocol && lower_case(trim(value)) == "plaintext") return false;
  if (is_protocol || name.starts_with("ssl.") || name.starts_with("sasl.")) {
    throw UsageError(quote(name) + " asks for TLS or SASL, and this tool has only plaintext");
  }
  if (name == "transactional.id")
    throw UsageError("transactional.id: this tool has no transactions");
  const Standing standing = standing_of(name, owner);
  if (standing == Standing::modelled || standing == Standing::identity) return true;
  if (standing_of(name, SettingOwner::producer) == Standing::unknown &&
      standing_of(name, SettingOwner::consumer) == Standing::unknown) {
    throw UsageError(fmt::format("{}: {}", quote(name), explain_unknown(name, owner)));
  }
  print_warning(quote(name) + " has no effect on this tool");
  return false;
}

std::vector<Endpoint> parse_bootstrap_servers(const Properties& properties) {
  std::vector<Endpoint> servers;
  const auto list = properties.find("bootstrap.servers");
  if (list == properties.end()) throw UsageError("--bootstrap-server is required");
  for (std::string_view address : split(list->second, ',')) {
    constexpr std::string_view scheme = "PLAINTEXT://";
    if (address.starts_with(scheme)) address.remove_prefix(scheme.size());
    if (address.find("://") != std::string_view::npos) {
      throw UsageError(quote(address) + " is not PLAINTEXT, and this tool has no TLS or SASL");
    }
    const std::size_t colon = address.rfind(':');
    if (colon == 0 || colon == std::string_view::npos) {
      throw UsageError("--bootstrap-server: expected HOST:PORT, found " + quote(address));
    }
    std::string_view host = address.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    const auto port = parse_integer("--bootstrap-server", address.substr(colon + 1), 1, UINT16_MAX);
    servers.push_back({std::string(host), static_cast<std::uint16_t>(port)});
  }
  if (servers.empty()) throw UsageError("--bootstrap-server names no broker");
  return servers;
}

template <class Settings>
Settings parse_client(Properties properties, SettingOwner owner,
                      Result<Settings, SettingError> (*parse)(const Properties&, ClientDefaults)) {
  std::erase_if(properties, [owner](const auto& entry) {
    return !takes_effect(entry.first, entry.second, owner);
  });
  auto settings = parse(properties, ClientDefaults::java);
  if (!settings) throw UsageError(settings.error().name + ": " + settings.error().problem);
  settings->bootstrap_servers = parse_bootstrap_servers(properties);
  return std::move(*settings);
}

}  // namespace

ProducerSettings producer_settings(const ToolArguments& arguments, const Properties& flags) {
  constexpr auto owner = SettingOwner::producer;
  return parse_client(
      gather_properties(arguments, owner, {{"client.id", "console-producer"}}, flags), owner,
      parse_producer_settings);
}

ConsumerSettings consumer_settings(const ToolArguments& arguments, const Properties& flags) {
  constexpr auto owner = SettingOwner::consumer;
  const Properties defaults{{"client.id", "console-consumer"}, {"default.api.timeout.ms", "30000"}};
  return parse_client(gather_properties(arguments, owner, defaults, flags), owner,
                      parse_consumer_settings);
}

}  // namespace faultline::cli
