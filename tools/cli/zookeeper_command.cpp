#include "core/monitoring/zookeeper_metrics.hpp"
#include "core/settings/zoo_cfg.hpp"
#include "core/zookeeper/data_directory.hpp"
#include "core/zookeeper/server.hpp"
#include "scenarios/model/text_file.hpp"
#include "tools/cli/node_start.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {

ExitCode zookeeper_command(const NodeArguments& arguments) {
  const Properties properties = load_properties(arguments);
  if (arguments.file && !properties.contains("dataDir")) refuse_setting({"dataDir", "is missing"});
  const auto file = read_zoo_cfg(properties, [](const std::string& path) {
    const auto text = scenario::read_text_file(path);
    return text ? std::optional(*text) : std::nullopt;
  });
  if (!file) refuse_setting(file.error());
  for (const std::string& warning : file->warnings) print_warning(warning);
  const ZooKeeperSettings& settings = file->server;

  // The lock goes last, after the syncs and deletions that the loop waits for.
  std::optional<host::DirectoryLock> lock;
  monitoring::ZooKeeperMetrics metrics;
  host::EventLoop loop({.name = fmt::format("zookeeper-{}", settings.id),
                        .log_level = arguments.log_level,
                        .observer = &metrics});
  Runtime& runtime = loop.runtime();
  if (const auto problem = zookeeper::find_foreign_data(runtime.disk(), settings.data_dir)) {
    throw UsageError(*problem);
  }
  check_can_listen(runtime, settings.client_endpoint);

  std::optional<zookeeper::Server> server;
  const auto ready = [&] { return server->serving(); };
  monitoring::Monitor monitor(runtime, {ready, [&](auto& out) { metrics.write(out); }});
  const Endpoint monitored_at = open_monitor(monitor, file->monitor);

  lock = lock_directory(settings.data_dir);
  server.emplace(runtime, settings);
  const Handle warning = warn_if_kept_waiting(runtime, [&]() -> std::optional<std::string> {
    if (ready()) return std::nullopt;
    return fmt::format("a quorum, which takes {} of the {} servers", settings.peers.size() / 2 + 1,
                       settings.peers.size());
  });
  const auto line = [&] {
    return fmt::format(
        "zookeeper {} is ready on {}:{}, with its data in {} and metrics at http://{}/metrics",
        settings.id, settings.client_endpoint.host, server->client_port(), settings.data_dir,
        monitored_at);
  };
  return serve_node(loop, *server, {ready, line});
}

}  // namespace faultline::cli
