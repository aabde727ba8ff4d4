#include "core/settings/zoo_cfg.hpp"

#include <algorithm>

#include "core/settings/declaration.hpp"

namespace faultline {
namespace {

constexpr std::string_view server_prefix = "server.";

/// server.ID=HOST:PORT:ELECTION_PORT[:participant][;[CLIENT_HOST:]CLIENT_PORT]
struct ServerLine {
  ZooKeeperPeer peer;
  std::optional<Endpoint> for_clients;
};

Result<ServerLine, std::string> parse_server_line(std::string_view id_text, std::string_view text) {
  const auto id = settings::parse_integer(id_text, 0, settings::int_max);
  if (!id) return "its id: " + id.error();
  const std::size_t semicolon = std::min(text.find(';'), text.size());
  const std::string_view address = trim(text.substr(0, semicolon));
  const std::size_t host_end = address.find(':', address.starts_with('[') ? address.find(']') : 0);
  const auto fields = split(address.substr(std::min(host_end, address.size())), ':');
  const std::string role = fields.size() == 3 ? lower_case(fields[2]) : "participant";
  if (role == "observer") return std::string("Faultline has no observers");
  if (host_end == 0 || fields.empty() || fields.size() > 3 || role != "participant") {
    return "expected HOST:PORT:PORT, found " + quote(text);
  }
  const auto peer =
      parse_host_and_port(fmt::format("{}:{}", address.substr(0, host_end), fields[0]));
  if (!peer) return peer.error();
  if (peer->port == 0) return std::string("the other servers cannot find a port of 0");

  ServerLine line{{static_cast<std::int32_t>(*id), *peer}};
  if (semicolon == text.size()) return line;
  const std::string client(trim(text.substr(semicolon + 1)));
  const auto for_clients =
      parse_host_and_port(client.find(':') == std::string::npos ? ':' + client : client);
  if (!for_clients) return for_clients.error();
  line.for_clients = *for_clients;
  return line;
}

std::vector<ServerLine> take_server_lines(NodeFile& file) {
  std::vector<ServerLine> lines;
  for (const auto& [name, text] : file.take_starting_with(server_prefix)) {
    const auto line = parse_server_line(name.substr(server_prefix.size()), text);
    if (!line) {
      file.refuse(name, line.error());
      continue;
    }
    for (const ServerLine& other : lines) {
      if (other.peer.id != line->peer.id && other.peer.endpoint != line->peer.endpoint) continue;
      file.refuse(name, fmt::format("has the id or the address of server.{}", other.peer.id));
    }
    lines.push_back(*line);
  }
  return lines;
}

/// Null if the file has been refused.
const ServerLine* find_own_line(NodeFile& file, const std::vector<ServerLine>& lines,
                                const std::string& data_dir, const FileReader& read) {
  if (lines.size() == 1) return &lines.front();
  const std::string path = data_dir + "/myid";
  // As a name with no value, the number may have a byte-order mark and any line ending.
  const auto content = parse_properties(read(path).value_or(""));
  if (!content || content->size() != 1) {
    file.refuse(path, "has to hold this server's id, the N of its server.N line");
    return nullptr;
  }
  const std::string& text = content->begin()->first;
  const auto id = settings::parse_integer(text, 0, settings::int_max);
  for (const ServerLine& line : lines) {
    if (id && line.peer.id == *id) return &line;
  }
  file.refuse(path, fmt::format("holds {}, and there is no server line with that id", quote(text)));
  return nullptr;
}

Endpoint read_client_endpoint(NodeFile& file, const ServerLine* own) {
  const auto on_line = own != nullptr ? own->for_clients : std::nullopt;
  const auto port = file.take_port("clientPort");
  if (port && on_line && *port != on_line->port) {
    file.refuse("clientPort", "differs from the port at the end of this server's line");
  }
  Endpoint endpoint = on_line.value_or(Endpoint{.port = port.value_or(2181)});
  endpoint.host = file.take("clientPortAddress").value_or(endpoint.host);
  if (!endpoint.host.empty()) return endpoint;
  if (own != nullptr && !is_loopback(own->peer.endpoint.host)) {
    file.warn("clientPortAddress", "not given, so only clients on this machine can connect");
  }
  return {std::string(loopback_host), endpoint.port};
}

MonitorAddress read_metrics_provider(NodeFile& file, std::uint16_t client_port) {
  MonitorAddress monitor = MonitorAddress::beside(client_port);
  if (const auto host = file.take("metricsProvider.httpHost")) monitor.endpoint.host = *host;
  if (const auto port = file.take_port("metricsProvider.httpPort")) {
    monitor = {{monitor.endpoint.host, *port}};
  }
  return monitor;
}

/// Without these, servers would count their quorums differently from what the file says.
void refuse_other_quorums(NodeFile& file) {
  if (file.take("dynamicConfigFile")) {
    file.refuse("dynamicConfigFile", "there is no reconfiguration; put its server lines here");
  }
  if (lower_case(file.take("peerType").value_or("")) == "observer") {
    file.refuse("peerType", "Faultline has no observers");
  }
  for (const char* prefix : {"group.", "weight."}) {
    for (const auto& entry : file.take_starting_with(prefix)) {
      file.refuse(entry.first, "a quorum is a plain majority of the servers");
    }
  }
}

}  // namespace

Result<ZooCfg, SettingError> read_zoo_cfg(Properties properties, const FileReader& read) {
  NodeFile file(std::move(properties), SettingOwner::zookeeper);
  refuse_other_quorums(file);
  if (const auto skip = file.take("skipACL"); skip && lower_case(*skip) != "yes") {
    file.refuse("skipACL", "asks for ACLs, which Faultline stores but does not enforce");
  }
  const std::string data_dir = file.take_path("dataDir").value_or("faultline-zookeeper");
  const auto lines = take_server_lines(file);
  const ServerLine* own = lines.empty() ? nullptr : find_own_line(file, lines, data_dir, read);
  const Endpoint for_clients = read_client_endpoint(file, own);
  const MonitorAddress monitor = read_metrics_provider(file, for_clients.port);
  const bool everywhere = lower_case(file.take("quorumListenOnAllIPs").value_or("")) == "true";
  if (file.take("dataLogDir")) file.warn("dataLogDir", "ignored: the logs are kept in dataDir");
  if (file.take("autopurge.purgeInterval")) {
    file.warn("autopurge.purgeInterval", "ignored: old files are purged after each snapshot");
  }

  auto server = parse_zookeeper_settings(file.take_modelled());
  if (file.error()) return *file.error();
  if (!server) return server.error();
  server->data_dir = data_dir;
  server->client_endpoint = for_clients;
  if (own != nullptr) server->id = own->peer.id;
  for (const ServerLine& line : lines) {
    server->peers.push_back(line.peer);
    if (everywhere && &line == own) server->peers.back().endpoint.host = "0.0.0.0";
  }
  if (lines.empty()) server->peers.push_back({server->id});
  return ZooCfg{std::move(*server), monitor, file.warnings()};
}

}  // namespace faultline
