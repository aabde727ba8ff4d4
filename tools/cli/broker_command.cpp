#include "core/broker/broker.hpp"
#include "core/host/service_thread.hpp"
#include "core/log/identity.hpp"
#include "core/monitoring/broker_metrics.hpp"
#include "core/settings/server_properties.hpp"
#include "core/zookeeper/data_directory.hpp"
#include "core/zookeeper/server.hpp"
#include "tools/cli/node_start.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

std::string embedded_directory(const BrokerSettings& broker) {
  return broker.log_dir + "/zookeeper";
}

/// Refuses all that can be told from the files alone, and changes none of them.
void check_log_directory(Disk& disk, const BrokerSettings& broker) {
  const auto identity = log::read_identity(disk, broker.log_dir, broker.broker_id);
  if (!identity) throw UsageError(identity.error());
  if (!broker.zookeeper_connect.empty()) return;
  if (*identity && !disk.exists(embedded_directory(broker))) {
    throw UsageError(fmt::format(
        "{} belongs to cluster {}, which has a ZooKeeper of its own; set zookeeper.connect, or "
        "choose an empty directory",
        broker.log_dir, (*identity)->cluster_id));
  }
  if (const auto problem = zookeeper::find_foreign_data(disk, embedded_directory(broker))) {
    throw UsageError(*problem);
  }
}

/// A lock would add a file to a directory that ZooKeeper may yet show to be another cluster's.
bool lock_has_to_wait(Disk& disk, const BrokerSettings& broker) {
  return !broker.zookeeper_connect.empty() && disk.exists(broker.log_dir + "/meta.properties") &&
         !disk.exists(broker.log_dir + "/.lock");
}

std::string describe_zookeeper(const BrokerSettings& broker) {
  std::string servers;
  for (const Endpoint& server : broker.zookeeper_connect) servers += fmt::format(",{}", server);
  return fmt::format(
      "ZooKeeper at {}; check zookeeper.connect, and that a majority of its servers run",
      servers.substr(1));
}

/// A ZooKeeper for one broker, on a loopback port that only that broker is told. It has a thread of
/// its own, so that a broker busy with recovery keeps its session.
class EmbeddedZooKeeper {
 public:
  /// Runs the broker's loop until the server serves, since a client that comes early backs off.
  EmbeddedZooKeeper(host::EventLoop& broker_loop, const std::string& directory, LogLevel log_level)
      : observer_(broker_loop),
        lock_(lock_directory(directory)),
        thread_(
            {.name = "zookeeper", .log_level = log_level, .observer = &observer_},
            [&](Runtime& runtime) {
              auto server = std::make_unique<zookeeper::Server>(
                  runtime, ZooKeeperSettings{.data_dir = directory,
                                             .client_endpoint = endpoint_,
                                             .peers = {{.id = 1}},
                                             .embedded = true});
              endpoint_.port = server->client_port();
              return server;
            },
            [&broker_loop](const host::Exit& exit) {
              if (exit.status == ExitStatus::clean) return;
              broker_loop.post([&broker_loop, reason = exit.reason] {
                broker_loop.runtime().exit(ExitStatus::failed, "embedded ZooKeeper: " + reason);
              });
            }) {
    if (!broker_loop.run_until([this] { return observer_.serving; })) {
      throw UsageError(broker_loop.exit()->reason);
    }
  }

  const Endpoint& endpoint() const { return endpoint_; }

 private:
  struct ElectionObserver final : Observer {
    explicit ElectionObserver(host::EventLoop& to_tell) : loop(to_tell) {}

    void observe(const Event& event) override {
      event.match(
          [this](const event::ZooKeeperLeaderElected&) { loop.post([this] { serving = true; }); });
    }

    host::EventLoop& loop;
    bool serving = false;
  };

  ElectionObserver observer_;
  host::DirectoryLock lock_;
  Endpoint endpoint_{std::string(loopback_host), 0};
  host::ServiceThread thread_;
};

}  // namespace

ExitCode broker_command(const NodeArguments& arguments) {
  auto file = read_server_properties(load_properties(arguments));
  if (!file) refuse_setting(file.error());
  for (const std::string& warning : file->warnings) print_warning(warning);
  BrokerSettings& settings = file->broker;

  // The lock goes last, after the syncs and deletions that the loop waits for.
  std::optional<host::DirectoryLock> lock;
  monitoring::BrokerMetrics metrics;
  host::EventLoop loop({.name = fmt::format("broker-{}", settings.broker_id),
                        .log_level = arguments.log_level,
                        .observer = &metrics});
  Runtime& runtime = loop.runtime();
  check_log_directory(runtime.disk(), settings);
  check_can_listen(runtime, settings.listener);
  check_can_listen(runtime, settings.inter_broker_listener);

  std::optional<EmbeddedZooKeeper> zookeeper;
  std::optional<broker::Broker> broker;
  const auto ready = [&] { return broker && broker->ready(); };
  const auto write_metrics = [&](monitoring::Exposition& out) {
    metrics.write(broker ? broker->status() : broker::Status(), out);
  };
  monitoring::Monitor monitor(runtime, {ready, write_metrics});
  const Endpoint monitored_at = open_monitor(monitor, file->monitor);

  const auto take_lock = [&] {
    if (!lock) lock = lock_directory(settings.log_dir);
  };
  if (!lock_has_to_wait(runtime.disk(), settings)) take_lock();
  if (settings.zookeeper_connect.empty()) {
    runtime.log(LogLevel::info,
                "no zookeeper.connect, so ZooKeeper is embedded: it serves this broker only, and "
                "internal topics have one replica");
    zookeeper.emplace(loop, embedded_directory(settings), arguments.log_level);
    settings.zookeeper_connect = {zookeeper->endpoint()};
  }
  std::optional<std::string> obstacle = describe_zookeeper(settings);
  const Handle warning = warn_if_kept_waiting(runtime, [&] { return obstacle; });
  broker.emplace(runtime, settings, [&] {
    obstacle.reset();
    take_lock();
  });
  const auto line = [&] {
    return fmt::format(
        "broker {} is ready on {}, with its data in {} and metrics at http://{}/metrics",
        settings.broker_id, broker->settings().advertised_listener, settings.log_dir, monitored_at);
  };
  return serve_node(loop, *broker, {ready, line});
}

}  // namespace faultline::cli
