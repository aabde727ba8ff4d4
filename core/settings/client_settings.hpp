#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/runtime/network.hpp"
#include "core/runtime/time.hpp"

namespace faultline {

/// The client library whose defaults, and whose names for settings, apply.
enum class ClientDefaults : std::uint8_t { java, librdkafka };

/// What producers, consumers and the admin client share. The defaults are the Java client's.
struct ClientSettings {
  /// Whatever starts the client fills this in; no property sets it.
  std::vector<Endpoint> bootstrap_servers;
  std::string client_id;
  /// A consumer that names its rack may be sent to a follower there.
  std::string client_rack;

  Duration request_timeout = 30s;
  Duration retry_backoff = 100ms;
  Duration retry_backoff_max = 1s;
  Duration reconnect_backoff = 50ms;
  Duration reconnect_backoff_max = 1s;
  Duration socket_connection_setup_timeout = 10s;
  Duration socket_connection_setup_timeout_max = 30s;
  Duration connections_max_idle = 9min;
  Duration metadata_max_age = 5min;
};

}  // namespace faultline
