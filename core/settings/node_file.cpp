#include "core/settings/node_file.hpp"

#include <algorithm>

#include "core/settings/declaration.hpp"

namespace faultline {
namespace {

constexpr std::int64_t highest_port = 65535;

/// What Faultline lacks, by a piece of the name of a setting that asks for it. Pieces, unlike a
/// list of names, also catch the forms for one listener, vendors' settings and most misspellings.
constexpr Named<std::string_view> lacking_features[] = {
    {".ssl", "TLS"},
    {".tls.", "TLS"},
    {".secureclientport", "TLS"},
    {"portunification.", "TLS"},
    {"sasl", "SASL"},
    {"jaas", "SASL"},
    {".kerberos.", "SASL"},
    {".delegation.token.", "delegation tokens"},
    {".authprovider.", "authentication"},
    {".enforce.auth.", "authentication"},
    {".requireclientauthscheme.", "authentication"},
    {".authorizer.", "an authorizer"},
    {".policy.class.name.", "a policy plug-in"},
    {".set.acl.", "ZooKeeper ACLs"},
    {".superdigest.", "ZooKeeper ACLs"},
    {".remote.log.storage.", "remote storage"},
    {".remote.storage.", "remote storage"},
    {".tier.", "remote storage"},
};

std::optional<std::string_view> lacking_feature(std::string_view name, std::string_view value) {
  const std::string choice = lower_case(value);
  if (choice.empty() || choice == "false" || choice == "none") return std::nullopt;
  std::string dotted = '.' + lower_case(name) + '.';
  std::ranges::replace(dotted, '_', '.');
  for (const auto& [piece, feature] : lacking_features) {
    if (dotted.find(piece) != std::string::npos) return feature;
  }
  return std::nullopt;
}

bool is_host_name(std::string_view host) {
  return lower_case(host).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:%") ==
         std::string::npos;
}

}  // namespace

bool is_loopback(std::string_view host) {
  const bool numeric = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return (numeric && host.starts_with("127.")) || host == "::1" || lower_case(host) == "localhost";
}

bool is_wildcard(std::string_view host) { return host == "0.0.0.0" || host == "::"; }

Result<Endpoint, std::string> parse_host_and_port(std::string_view text,
                                                  std::optional<std::uint16_t> default_port) {
  const std::string malformed = "expected HOST:PORT, found " + quote(text);
  const bool bracketed = text.starts_with('[');
  const std::size_t host_end = text.find(bracketed ? ']' : ':');
  if (bracketed && host_end == std::string_view::npos) return malformed;
  const std::string host(bracketed ? text.substr(1, host_end - 1) : text.substr(0, host_end));
  const std::string_view rest = text.substr(host.size() + (bracketed ? 2 : 0));
  if (!is_host_name(host)) return malformed;
  if (rest.empty() && default_port) return Endpoint{host, *default_port};
  if (!rest.starts_with(':')) return malformed;
  const auto port = settings::parse_integer(rest.substr(1), 0, highest_port);
  if (!port) return fmt::format("the port of {}: {}", quote(text), port.error());
  return Endpoint{host, static_cast<std::uint16_t>(*port)};
}

MonitorAddress MonitorAddress::beside(std::uint16_t client_port) {
  const int port = client_port + (9404 - 9092);
  const bool usable = client_port != 0 && port <= highest_port;
  return {{std::string(loopback_host), static_cast<std::uint16_t>(usable ? port : 0)}, true};
}

NodeFile::NodeFile(Properties properties, SettingOwner owner)
    : properties_(std::move(properties)), owner_(owner) {
  for (const auto& [name, value] : properties_) {
    if (const auto feature = lacking_feature(name, value)) {
      refuse(name,
             fmt::format("asks for {}, which Faultline lacks; remove it to run without", *feature));
    }
  }
}

std::optional<std::string> NodeFile::take(std::string_view name) {
  const auto entry = properties_.find(name);
  if (entry == properties_.end()) return std::nullopt;
  std::string value = std::move(properties_.extract(entry).mapped());
  if (value.empty()) return std::nullopt;
  return value;
}

std::optional<std::int64_t> NodeFile::take_number(std::string_view name, std::int64_t min,
                                                  std::int64_t max) {
  const auto text = take(name);
  if (!text) return std::nullopt;
  const auto number = settings::parse_integer(*text, min, max);
  if (number) return *number;
  refuse(name, number.error());
  return std::nullopt;
}

std::optional<std::uint16_t> NodeFile::take_port(std::string_view name) {
  const auto port = take_number(name, 0, highest_port);
  if (!port) return std::nullopt;
  return static_cast<std::uint16_t>(*port);
}

std::optional<std::string> NodeFile::take_path(std::string_view name) {
  auto path = take(name);
  if (path && (path->find_first_of("\"\t") != std::string::npos || path->starts_with('\'') ||
               path->find(" #") != std::string::npos)) {
    refuse(name, "expected a path with no quotes or comment, found " + quote(*path));
  }
  // Taken as written, these would make a directory called "~" or "${DATA}".
  if (path && (path->starts_with('~') || path->find("${") != std::string::npos)) {
    refuse(name, quote(*path) + " is not expanded as by a shell; write the path in full");
  }
  return path;
}

Properties NodeFile::take_starting_with(std::string_view prefix) {
  Properties taken;
  auto next = properties_.lower_bound(prefix);
  while (next != properties_.end() && next->first.starts_with(prefix)) {
    taken.insert(properties_.extract(next++));
  }
  return taken;
}

Properties NodeFile::take_modelled() {
  Properties modelled;
  for (auto& [name, value] : std::exchange(properties_, {})) {
    switch (standing_of(name, owner_)) {
      case Standing::modelled: modelled.emplace(name, std::move(value)); break;
      case Standing::unknown: warn(quote(name), "ignored: " + explain_unknown(name, owner_)); break;
      default: warn(name, "ignored");
    }
  }
  return modelled;
}

void NodeFile::refuse(std::string_view name, std::string problem) {
  if (!error_) error_ = {std::string(name), std::move(problem)};
}

void NodeFile::warn(std::string_view name, std::string_view remark) {
  warnings_.push_back(fmt::format("{}: {}", name, remark));
}

}  // namespace faultline
