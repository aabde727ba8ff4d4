#include "core/settings/client_settings.hpp"

#include <algorithm>

#include "core/settings/declaration.hpp"

namespace faultline::settings {

Settings declare_shared(ClientSettings& client, ClientDefaults library) {
  const bool java = library == ClientDefaults::java;
  const std::int64_t never_idle = java ? -1 : 0;
  Settings all = {
      words("client.id", client.client_id),
      words("client.rack", client.client_rack),
      period("request.timeout.ms", client.request_timeout, {.min = 1}),
      period("retry.backoff.ms", client.retry_backoff),
      period("retry.backoff.max.ms", client.retry_backoff_max),
      period("reconnect.backoff.ms", client.reconnect_backoff),
      period("reconnect.backoff.max.ms", client.reconnect_backoff_max),
      period("socket.connection.setup.timeout.ms", client.socket_connection_setup_timeout,
             {.min = 1}),
      period("socket.connection.setup.timeout.max.ms", client.socket_connection_setup_timeout_max,
             {.min = 1}),
      period("connections.max.idle.ms", client.connections_max_idle,
             {.min = never_idle, .max = long_max, .unlimited = never_idle}),
      period("metadata.max.age.ms", client.metadata_max_age, {.min = 1, .max = long_max}),
  };
  if (!java) {
    all.push_back(synonym(period("topic.metadata.refresh.interval.ms", client.metadata_max_age,
                                 {.min = -1, .unlimited = -1})));
  }
  return all;
}

void use_librdkafka_defaults(ClientSettings& client) {
  client.reconnect_backoff = 100ms;
  client.reconnect_backoff_max = 10s;
  client.socket_connection_setup_timeout = 30s;
  client.connections_max_idle = forever;
}

void reconcile_backoffs(ClientSettings& client, const Properties& given, ClientDefaults library) {
  // The Java client takes a first pause that comes without a longest one as a constant pause.
  if (library == ClientDefaults::java && given.contains("reconnect.backoff.ms") &&
      !given.contains("reconnect.backoff.max.ms")) {
    client.reconnect_backoff_max = client.reconnect_backoff;
  }
  client.retry_backoff = std::min(client.retry_backoff, client.retry_backoff_max);
  client.reconnect_backoff = std::min(client.reconnect_backoff, client.reconnect_backoff_max);
  client.socket_connection_setup_timeout =
      std::min(client.socket_connection_setup_timeout, client.socket_connection_setup_timeout_max);
}

}  // namespace faultline::settings
