#include "tools/cli/cluster_plan.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/settings/server_properties.hpp"
#include "core/settings/text.hpp"
#include "tools/cli/node_start.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

constexpr std::string_view plan_file = "/cluster.properties";
constexpr std::string_view rewritten = "# `faultline cluster` writes this file at each start.\n";

Endpoint local_port(int port) {
  return {std::string(loopback_host), static_cast<std::uint16_t>(port)};
}

std::optional<ClusterPlan> read_plan(const std::string& path) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  NodeFile file(load_properties({.file = path}), SettingOwner::broker);
  const auto number = [&](const std::string& name, int max) {
    const auto value = file.take_number(name, 1, max);
    if (!value) throw UsageError(fmt::format("{}: {} has to be from 1 to {}", path, name, max));
    return static_cast<int>(*value);
  };
  ClusterPlan plan{number("brokers", max_cluster_brokers), number("port", UINT16_MAX)};
  const int zookeepers = number("zookeepers", max_cluster_zookeepers);
  for (int id = 1; id <= zookeepers; ++id) {
    plan.zookeepers.push_back({number(fmt::format("zookeeper.{}.client.port", id), UINT16_MAX),
                               number(fmt::format("zookeeper.{}.peer.port", id), UINT16_MAX)});
  }
  return plan;
}

std::string format_plan(const ClusterPlan& plan) {
  std::string text = fmt::format("{}brokers={}\nport={}\nzookeepers={}\n", rewritten, plan.brokers,
                                 plan.port, plan.zookeepers.size());
  for (int id = 1; const auto& [client, peer] : plan.zookeepers) {
    text += fmt::format("zookeeper.{0}.client.port={1}\nzookeeper.{0}.peer.port={2}\n", id++,
                        client, peer);
  }
  return text;
}

/// A ZooKeeper server keeps its ports if they are free, and otherwise gets some that are.
void reserve_ports(ClusterPlan& plan) {
  host::EventLoop loop({.log_level = std::nullopt});
  std::vector<std::unique_ptr<Listener>> held;
  const auto hold = [&](int& port) {
    auto listener = loop.runtime().network().listen(local_port(port), [](auto) {});
    if (!listener) return listener.error();
    port = held.emplace_back(std::move(*listener))->port();
    return std::error_code();
  };
  for (int port = plan.port; port < plan.port + plan.brokers; ++port) {
    if (const auto error = hold(port)) {
      throw UsageError(fmt::format("cannot listen on {}: {}; choose another --port",
                                   local_port(port), error.message()));
    }
  }
  for (auto& [client, peer] : plan.zookeepers) {
    for (int* port : {&client, &peer}) {
      if (!hold(*port)) continue;
      *port = 0;
      if (const auto error = hold(*port)) throw std::system_error(error, "cannot find a free port");
    }
  }
}

/// What tells one broker from another, and so is not for --override.
Properties broker_identity(const ClusterPlan& plan, int id) {
  return {{"broker.id", std::to_string(id)},
          {"listeners", fmt::format("PLAINTEXT://{}", local_port(plan.port + id - 1))},
          {"log.dirs", fmt::format("broker-{}/data", id)},
          {"zookeeper.connect", plan.zookeeper_connect()}};
}

Properties broker_properties(const ClusterArguments& arguments, const ClusterPlan& plan, int id) {
  const std::string replicas = std::to_string(std::min(plan.brokers, 3));
  Properties properties = load_properties({.overrides = arguments.overrides});
  for (const auto& [name, value] : properties) {
    if (standing_of(name, SettingOwner::broker) == Standing::identity) {
      throw UsageError(fmt::format("--override: the cluster sets each broker's own {}", name));
    }
  }
  properties.merge(broker_identity(plan, id));
  properties.merge(
      Properties{{"default.replication.factor", replicas},
                 {"offsets.topic.replication.factor", replicas},
                 {"transaction.state.log.replication.factor", replicas},
                 // On one machine a silent broker is dead, and one that restarts waits for this.
                 {"zookeeper.session.timeout.ms", "6000"},
                 // When all brokers stop, the last has nobody to hand over to.
                 {"controlled.shutdown.retry.backoff.ms", "100"}});
  return properties;
}

std::string format_properties(const Properties& properties) {
  std::string text(rewritten);
  for (const auto& [name, value] : properties) text += fmt::format("{}={}\n", name, value);
  return text;
}

std::string format_zoo_cfg(const ClusterPlan& plan, int id) {
  std::string text = fmt::format("{}tickTime=500\nmaxSessionTimeout=60000\n", rewritten);
  text += fmt::format("dataDir=zookeeper-{}/data\nclientPort={}\nmetricsProvider.httpPort=0\n", id,
                      plan.zookeepers[id - 1].client);
  for (int server = 1; const auto& ports : plan.zookeepers) {
    text += fmt::format("server.{}={}\n", server++, local_port(ports.peer));
  }
  return text;
}

/// Through a second name, so that a kill leaves the old file or the new.
void write_whole(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  const std::string draft = path.string() + ".tmp";
  if (!(std::ofstream(draft) << text << std::flush)) {
    throw std::runtime_error("cannot write " + draft);
  }
  std::filesystem::rename(draft, path);
}

}  // namespace

std::string ClusterPlan::bootstrap_servers() const {
  std::string list;
  for (int index = 0; index < brokers; ++index)
    list += fmt::format(",{}", local_port(port + index));
  return list.substr(1);
}

std::string ClusterPlan::zookeeper_connect() const {
  std::string list;
  for (const ZooKeeperPorts& ports : zookeepers)
    list += fmt::format(",{}", local_port(ports.client));
  return list.substr(1);
}

ClusterPlan plan_cluster(const ClusterArguments& arguments) {
  const auto earlier = read_plan(arguments.directory + std::string(plan_file));
  ClusterPlan plan = earlier.value_or(ClusterPlan());
  if (!earlier) plan.zookeepers.resize(arguments.zookeepers.value_or(3));
  plan.brokers = arguments.brokers.value_or(plan.brokers);
  plan.port = arguments.port.value_or(plan.port);

  const int zookeepers = static_cast<int>(plan.zookeepers.size());
  if (earlier && (plan.brokers < earlier->brokers ||
                  arguments.zookeepers.value_or(zookeepers) != zookeepers)) {
    throw UsageError(fmt::format(
        "{} holds a cluster with --brokers {} --zookeepers {}, to which only brokers can be added; "
        "for another shape choose another --dir",
        arguments.directory, earlier->brokers, zookeepers));
  }
  if (plan.port + plan.brokers - 1 > UINT16_MAX) {
    throw UsageError(
        fmt::format("--port: {} leaves no room for {} brokers", plan.port, plan.brokers));
  }
  reserve_ports(plan);

  const auto checked = read_server_properties(broker_properties(arguments, plan, 1));
  if (!checked) refuse_setting(checked.error());
  for (const std::string& warning : checked->warnings) print_warning(warning);
  return plan;
}

void write_cluster_files(const ClusterArguments& arguments, const ClusterPlan& plan) {
  const std::string& directory = arguments.directory;
  write_whole(directory + std::string(plan_file), format_plan(plan));
  for (int id = 1; id <= std::ssize(plan.zookeepers); ++id) {
    write_whole(fmt::format("{}/zookeeper-{}/zoo.cfg", directory, id), format_zoo_cfg(plan, id));
    write_whole(fmt::format("{}/zookeeper-{}/data/myid", directory, id), fmt::format("{}\n", id));
  }
  for (int id = 1; id <= plan.brokers; ++id) {
    write_whole(fmt::format("{}/broker-{}/server.properties", directory, id),
                format_properties(broker_properties(arguments, plan, id)));
  }
}

}  // namespace faultline::cli
