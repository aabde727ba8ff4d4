#include "core/host/event_loop.hpp"
#include "core/settings/node_file.hpp"
#include "core/settings/text.hpp"
#include "tools/api/life.hpp"

namespace faultline {
namespace {

std::vector<Endpoint> parse_servers(std::string_view list) {
  std::vector<Endpoint> servers;
  for (const std::string_view address : split(list, ',')) {
    const auto server = parse_host_and_port(address);
    if (!server) throw std::invalid_argument("bootstrap_servers: " + server.error());
    if (server->host.empty() || server->port == 0) {
      throw std::invalid_argument("bootstrap_servers: expected HOST:PORT, found " + quote(address));
    }
    servers.push_back(*server);
  }
  if (servers.empty()) throw std::invalid_argument("bootstrap_servers names no broker");
  return servers;
}

/// So that no power loss takes the directory, and the synced files in it, away.
void make_durable_directory(host::EventLoop& loop, const std::string& path) {
  Disk& disk = loop.runtime().disk();
  std::error_code error = disk.make_directory(path);
  const auto sync_parent = [&](Callback<std::error_code> done) {
    return disk.sync_directory(path + "/..", std::move(done));
  };
  if (!error) error = loop.await<std::error_code>(sync_parent).value();
  if (error) throw std::system_error(error, "cannot make the directory " + quote(path));
}

}  // namespace

HostExit run_on_host(const ApplicationFactory& make, const HostOptions& options) {
  if (!make) throw std::invalid_argument("run_on_host needs a factory");
  if (options.directory.empty()) throw std::invalid_argument("directory: expected a path");
  api::Setting setting{.process = options.name, .directory = options.directory};
  setting.launch.instance = options.instance;
  setting.launch.bootstrap_servers = parse_servers(options.bootstrap_servers);

  host::EventLoop loop({.name = setting.launch.instance_name(options.name),
                        .log_level = options.log ? std::optional(LogLevel::info) : std::nullopt});
  make_durable_directory(loop, options.directory);
  api::Life life(loop.runtime(), std::move(setting), make);
  life.go(Duration::zero());
  const host::Exit exit = loop.serve(life);
  return {exit.status == ExitStatus::clean, exit.reason};
}

}  // namespace faultline
