#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/network.hpp"
#include "core/settings/catalogue.hpp"
#include "core/settings/properties.hpp"

// What server.properties and zoo.cfg have in common.

namespace faultline {

inline constexpr std::string_view loopback_host = "127.0.0.1";

bool is_loopback(std::string_view host);
/// Whether `host` stands for every interface, and so is no address to connect to.
bool is_wildcard(std::string_view host);

/// "host:port" or "[IPv6]:port", where the host may be empty. The port may be left out if there is
/// a `default_port`. The error reads on from a setting's name.
Result<Endpoint, std::string> parse_host_and_port(std::string_view text,
                                                  std::optional<std::uint16_t> default_port = {});

/// Where a node serves /metrics and /ready.
struct MonitorAddress {
  Endpoint endpoint;
  /// Nobody asked for this port, so another will do if it is taken.
  bool is_default = false;

  /// On loopback, so that 9092 gets 9404, where Kafka's metrics are commonly found.
  static MonitorAddress beside(std::uint16_t client_port);
};

/// Hands out the settings of a real node's file one by one, and keeps the first error and all
/// warnings. No message shows a value that could be a password.
class NodeFile {
 public:
  /// Refuses any setting that asks for protection or storage that Faultline lacks.
  NodeFile(Properties properties, SettingOwner owner);

  /// Each removes what it gives. An empty value counts as none.
  std::optional<std::string> take(std::string_view name);
  std::optional<std::int64_t> take_number(std::string_view name, std::int64_t min,
                                          std::int64_t max);
  std::optional<std::uint16_t> take_port(std::string_view name);
  /// Refuses quotes and a comment, which the format would make part of the path.
  std::optional<std::string> take_path(std::string_view name);
  Properties take_starting_with(std::string_view prefix);
  /// Gives the modelled settings, and warns of each other one that is left.
  Properties take_modelled();

  void refuse(std::string_view name, std::string problem);
  void warn(std::string_view name, std::string_view remark);

  const std::optional<SettingError>& error() const { return error_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Properties properties_;
  SettingOwner owner_;
  std::optional<SettingError> error_;
  std::vector<std::string> warnings_;
};

}  // namespace faultline
