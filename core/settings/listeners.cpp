#include "core/settings/listeners.hpp"

#include <algorithm>

#include "core/settings/text.hpp"

namespace faultline {
namespace {

constexpr std::string_view plaintext = "plaintext";

struct NamedListener {
  /// In lower case, since Kafka ignores case in these.
  std::string name;
  Endpoint endpoint;
  /// As the file has it.
  std::string text;
};

using NamedListeners = std::vector<NamedListener>;

const NamedListener* find_listener(const NamedListeners& listeners, std::string_view name) {
  const auto found = std::ranges::find(listeners, name, &NamedListener::name);
  return found == listeners.end() ? nullptr : &*found;
}

NamedListeners take_listeners(NodeFile& file, std::string_view setting, const char* by_default) {
  const std::string list = file.take(setting).value_or(by_default);
  NamedListeners listeners;
  for (const std::string_view text : split(list, ',')) {
    const std::size_t mark = text.find("://");
    if (mark == std::string_view::npos) {
      file.refuse(setting, "expected NAME://HOST:PORT, found " + quote(text));
      continue;
    }
    const std::string name = lower_case(text.substr(0, mark));
    const auto endpoint = parse_host_and_port(text.substr(mark + 3));
    if (!endpoint) {
      file.refuse(setting, endpoint.error());
    } else if (find_listener(listeners, name) != nullptr) {
      file.refuse(setting, quote(text) + " has the name of an earlier listener");
    } else {
      listeners.push_back({name, *endpoint, std::string(text)});
    }
  }
  return listeners;
}

/// Each listener's protocol by its name. Kafka's own file maps SSL and SASL without using them.
Properties take_protocols(NodeFile& file) {
  constexpr std::string_view setting = "listener.security.protocol.map";
  const std::string map = lower_case(file.take(setting).value_or(""));
  Properties protocols;
  for (const std::string_view entry : split(map, ',')) {
    const auto parts = split(entry, ':');
    if (parts.size() != 2 || !protocols.emplace(parts[0], parts[1]).second) {
      file.refuse(setting, "expected NAME:PROTOCOL, once for each name, found " + quote(entry));
    }
  }
  for (const char* protocol : {"plaintext", "ssl", "sasl_plaintext", "sasl_ssl"}) {
    protocols.emplace(protocol, protocol);
  }
  return protocols;
}

std::string asks_for(std::string_view protocol) {
  return fmt::format("asks for {}, and Faultline has neither TLS nor SASL", quote(protocol));
}

void require_plaintext(NodeFile& file, std::string_view setting, const NamedListeners& listeners,
                       const Properties& protocols) {
  for (const NamedListener& listener : listeners) {
    const auto protocol = protocols.find(listener.name);
    if (protocol == protocols.end()) {
      file.refuse(setting, quote(listener.text) + " is not in listener.security.protocol.map");
    } else if (protocol->second != plaintext) {
      file.refuse(setting, quote(listener.text) + ' ' + asks_for(protocol->second));
    }
  }
}

/// The name of the listener that Kafka's brokers would use.
std::string take_inter_broker_name(NodeFile& file) {
  for (const char* setting : {"security.inter.broker.protocol", "security.protocol"}) {
    const auto protocol = file.take(setting);
    if (!protocol || lower_case(*protocol) == plaintext) continue;
    file.refuse(setting, asks_for(*protocol));
  }
  return lower_case(file.take("inter.broker.listener.name").value_or(std::string(plaintext)));
}

struct Placement {
  Endpoint local;
  Endpoint advertised;
};

Placement place(NodeFile& file, const NamedListener& listener, const NamedListeners& advertised) {
  const NamedListener* shown = find_listener(advertised, listener.name);
  Placement placed{listener.endpoint, shown != nullptr ? shown->endpoint : listener.endpoint};
  auto& [local, outward] = placed;
  if (outward.host.empty()) outward.host = local.host.empty() ? loopback_host : local.host;
  if (is_wildcard(outward.host)) {
    file.refuse("advertised.listeners",
                fmt::format("nobody can connect to {}; name the host at which {} is reached",
                            outward.host, quote(listener.text)));
  }
  if (local.host.empty() && is_loopback(outward.host)) {
    local.host = lower_case(outward.host) == "localhost" ? loopback_host : outward.host;
    file.warn("listeners", fmt::format("{} is on loopback only; for other machines, name a host "
                                       "here or in advertised.listeners",
                                       quote(listener.text)));
  }
  if (local.host.empty()) local.host = "0.0.0.0";
  return placed;
}

/// Where brokers are served if the file has no listener for them.
Placement place_beside(NodeFile& file, const Placement& for_clients, bool alone) {
  const Endpoint on_loopback{std::string(loopback_host), 0};
  if (alone) return {on_loopback, on_loopback};
  if (!is_loopback(for_clients.advertised.host)) {
    file.warn("inter.broker.listener.name",
              "brokers have no listener of their own, so the system picks a port for them; behind "
              "a firewall or NAT, add one to listeners and name it here");
  }
  return {{for_clients.local.host, 0}, {for_clients.advertised.host, 0}};
}

/// The listeners to open, having checked all of them and those in `advertised`.
NamedListeners take_served(NodeFile& file, const NamedListeners& advertised) {
  NamedListeners listeners = take_listeners(
      file, "listeners", advertised.empty() ? "PLAINTEXT://127.0.0.1:9092" : "PLAINTEXT://:9092");
  const std::string controllers =
      lower_case(file.take("controller.listener.names").value_or("") + ',' +
                 file.take("control.plane.listener.name").value_or(""));
  const auto unopened = split(controllers, ',');
  Properties protocols = take_protocols(file);
  for (const std::string_view name : unopened) protocols.emplace(name, plaintext);
  require_plaintext(file, "listeners", listeners, protocols);
  require_plaintext(file, "advertised.listeners", advertised, protocols);

  for (const NamedListener& shown : advertised) {
    if (find_listener(listeners, shown.name) || std::ranges::count(unopened, shown.name)) continue;
    file.refuse("advertised.listeners", quote(shown.text) + " has a name that is not in listeners");
  }
  std::erase_if(listeners, [&](const NamedListener& listener) {
    if (std::ranges::count(unopened, listener.name) == 0) return false;
    file.warn("listeners", quote(listener.text) + " is for a controller, and is not opened");
    return true;
  });
  return listeners;
}

}  // namespace

void read_listeners(NodeFile& file, BrokerSettings& broker) {
  const NamedListeners advertised = take_listeners(file, "advertised.listeners", "");
  const NamedListeners listeners = take_served(file, advertised);
  const std::string inter_broker_name = take_inter_broker_name(file);
  const NamedListener* inter_broker = find_listener(listeners, inter_broker_name);
  if (listeners.empty()) return file.refuse("listeners", "none of them is for clients");
  if (listeners.size() > 2) {
    return file.refuse("listeners",
                       "Faultline serves one listener for clients and one for brokers; keep the "
                       "inter-broker listener and one other");
  }
  if (inter_broker == nullptr && (listeners.size() == 2 || inter_broker_name != plaintext)) {
    return file.refuse("inter.broker.listener.name",
                       "set it to the name of the listener that brokers use");
  }

  const bool shared = listeners.size() == 1;
  const NamedListener& outer = inter_broker == &listeners.front() ? listeners.back() : listeners[0];
  const Placement for_clients = place(file, outer, advertised);
  const Placement for_brokers =
      shared ? place_beside(file, for_clients, broker.zookeeper_connect.empty())
             : place(file, *inter_broker, advertised);
  if (for_clients.local == for_brokers.local && for_clients.local.port != 0) {
    file.refuse("listeners", "the two listeners need different ports");
  }
  broker.listener = for_clients.local;
  broker.advertised_listener = for_clients.advertised;
  broker.inter_broker_listener = for_brokers.local;
  broker.advertised_inter_broker_listener = for_brokers.advertised;
}

}  // namespace faultline
