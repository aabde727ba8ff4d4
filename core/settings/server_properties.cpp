#include "core/settings/server_properties.hpp"

#include <algorithm>

#include "core/settings/declaration.hpp"
#include "core/settings/listeners.hpp"

namespace faultline {
namespace {

void read_zookeeper_connect(NodeFile& file, BrokerSettings& broker) {
  constexpr std::string_view setting = "zookeeper.connect";
  const auto text = file.take(setting);
  if (!text) return;
  const std::size_t slash = std::min(text->find('/'), text->size());
  for (const std::string_view server : split(std::string_view(*text).substr(0, slash), ',')) {
    const auto endpoint = parse_host_and_port(server, 2181);
    if (!endpoint) return file.refuse(setting, endpoint.error());
    if (endpoint->host.empty() || endpoint->port == 0) {
      return file.refuse(setting, quote(server) + " lacks a host or a port");
    }
    broker.zookeeper_connect.push_back(*endpoint);
  }
  const std::string chroot = text->substr(slash);
  if (broker.zookeeper_connect.empty() || chroot.find_first_of(",: \t") != std::string::npos) {
    return file.refuse(setting, "expected HOST:PORT,HOST:PORT/CHROOT, found " + quote(*text));
  }
  for (const std::string_view part : split(chroot, '/')) {
    const bool printable = std::ranges::none_of(part, [](unsigned char c) { return c < ' '; });
    if (part == "." || part == ".." || !printable) {
      return file.refuse(setting, quote(chroot) + " is not a ZooKeeper path");
    }
    broker.zookeeper_chroot += fmt::format("/{}", part);
  }
}

BrokerId read_broker_id(NodeFile& file, bool alone) {
  // To Kafka -1 asks for a generated id.
  const std::int64_t broker_id = file.take_number("broker.id", -1, settings::int_max).value_or(-1);
  const std::int64_t node_id = file.take_number("node.id", -1, settings::int_max).value_or(-1);
  if (node_id >= 0) {
    if (broker_id >= 0 && broker_id != node_id) file.refuse("node.id", "differs from broker.id");
    file.warn("node.id", "is KRaft's, and is taken as broker.id");
  }
  const auto id = BrokerId(static_cast<std::int32_t>(std::max(broker_id, node_id)));
  if (id.valid()) return id;
  if (!alone) file.warn("broker.id", "not given, so it is 1; each broker needs its own");
  return BrokerId(1);
}

void read_roles(NodeFile& file, bool alone) {
  constexpr std::string_view setting = "process.roles";
  const auto roles = file.take(setting);
  if (!roles) return;
  if (std::ranges::count(split(*roles, ','), "broker") == 0) {
    file.refuse(setting, "this file is not a broker's; Faultline has no KRaft controllers");
  }
  file.warn(setting, alone ? "ignored: there is no KRaft, so this broker is a cluster of its own; "
                             "set zookeeper.connect to join others"
                           : "ignored: brokers elect their controller through ZooKeeper");
}

std::string read_log_dir(NodeFile& file) {
  const auto single = file.take_path("log.dir");
  const auto list = file.take_path("log.dirs");
  if (single && list) file.warn("log.dir", "ignored, since log.dirs is given");
  const std::string text = list.value_or(single.value_or("faultline-data"));
  const auto directories = split(text, ',');
  if (directories.size() != 1) {
    file.refuse(list ? "log.dirs" : "log.dir",
                fmt::format("names {} directories, and a broker has exactly one; to use several "
                            "disks, join them with RAID or LVM",
                            directories.size()));
    return {};
  }
  std::string_view directory = directories.front();
  while (directory.size() > 1 && directory.ends_with('/')) directory.remove_suffix(1);
  return std::string(directory);
}

MonitorAddress read_metrics_listener(NodeFile& file, std::uint16_t client_port) {
  constexpr std::string_view setting = "metrics.listener";
  const auto text = file.take(setting);
  if (!text) return MonitorAddress::beside(client_port);
  auto endpoint = parse_host_and_port(*text);
  if (!endpoint) {
    file.refuse(setting, endpoint.error());
    return {};
  }
  if (endpoint->host.empty()) endpoint->host = loopback_host;
  return {*endpoint};
}

/// Before Kafka 3 these said where a broker listens. Ignoring one would put it somewhere else.
void refuse_old_addresses(NodeFile& file, bool has_listeners) {
  if (has_listeners) return;
  for (const char* setting : {"host.name", "port", "advertised.host.name", "advertised.port"}) {
    if (!file.take(setting)) continue;
    file.refuse(setting, "was removed in Kafka 3; use listeners and advertised.listeners");
  }
}

/// With ZooKeeper embedded there is one broker to hold them.
void fit_internal_topics(NodeFile& file, BrokerSettings& broker) {
  for (const char* setting :
       {"offsets.topic.replication.factor", "transaction.state.log.replication.factor"}) {
    if (file.take_number(setting, 1, settings::int_max) > 1) {
      file.warn(setting, "ignored: with ZooKeeper embedded it is 1");
    }
  }
  broker.groups.offsets_topic_replication_factor = 1;
  broker.transactions.state_log_replication_factor = 1;
  broker.transactions.state_log_min_isr = 1;
}

void warn_of_unmet_defaults(NodeFile& file, const BrokerSettings& broker) {
  if (broker.zookeeper_connect.empty() && broker.default_replication_factor > 1) {
    file.warn("default.replication.factor",
              "with ZooKeeper embedded there is one broker, so a topic that takes this default "
              "cannot be created");
  }
}

}  // namespace

Result<ServerProperties, SettingError> read_server_properties(Properties properties) {
  const bool has_listeners = properties.contains("listeners");
  NodeFile file(std::move(properties), SettingOwner::broker);
  BrokerSettings identity;
  read_zookeeper_connect(file, identity);
  const bool alone = identity.zookeeper_connect.empty();
  read_roles(file, alone);
  identity.broker_id = read_broker_id(file, alone);
  identity.broker_rack = file.take("broker.rack").value_or("");
  identity.log_dir = read_log_dir(file);
  refuse_old_addresses(file, has_listeners);
  read_listeners(file, identity);
  const MonitorAddress monitor = read_metrics_listener(file, identity.listener.port);
  if (alone) fit_internal_topics(file, identity);

  auto broker = parse_broker_settings(file.take_modelled(), identity);
  if (file.error()) return *file.error();
  if (!broker) return broker.error();
  warn_of_unmet_defaults(file, *broker);
  return ServerProperties{std::move(*broker), monitor, file.warnings()};
}

}  // namespace faultline
