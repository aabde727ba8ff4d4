#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/zookeeper/client.hpp"
#include "core/zookeeper/server.hpp"
#include "tests/support/simulated_node.hpp"

namespace faultline::zookeeper {

/// Running ZooKeeper servers, numbered from 1, in a simulation of their own.
class TestEnsemble : private Observer {
 public:
  static constexpr const char* data_dir = "/var/lib/zookeeper";

  explicit TestEnsemble(int size, ZooKeeperSettings settings = {}, std::uint64_t seed = 1)
      : simulation(seed), members_(size) {
    settings.data_dir = data_dir;
    for (int id = 1; id <= size; ++id) settings.peers.push_back({id, {host(id), 2888}});
    for (int id = 1; id <= size; ++id) {
      settings.id = id;
      settings.client_endpoint = endpoint(id);
      install(settings);
    }
    start_all();
  }

  int size() const { return static_cast<int>(members_.size()); }
  static Endpoint endpoint(int id) { return {host(id), 2181}; }
  sim::Machine& machine(int id) { return *member(id).machine; }
  sim::Process& process(int id) { return *member(id).process; }
  const std::string& exit_reason(int id) { return member(id).exit_reason; }
  bool serving(int id) { return process(id).running() && member(id).server->serving(); }

  /// The server that was elected last, and the `nth` of the others.
  int leader() const { return leader_; }
  int follower(int nth = 1) const { return (leader_ + nth - 1) % size() + 1; }

  /// How many lines of a server's log hold `text`.
  std::ptrdiff_t logged(int id, std::string_view text) {
    return std::ranges::count_if(
        member(id).log, [&](const auto& line) { return line.find(text) != std::string::npos; });
  }

  void start_all() {
    for (Member& stopped : members_) {
      if (!stopped.process->running()) stopped.process->start();
    }
  }

  /// Cuts a server off from the other servers, but not from clients.
  sim::Fault isolate(int id) {
    sim::Machines all;
    for (const Member& other : members_) all.push_back(other.machine);
    return simulation.partition({&machine(id)}, all);
  }

  /// Runs until every running server serves, and all hold the same tree.
  [[nodiscard]] bool settle(Duration limit = 60s) {
    const auto agrees = [this](int id) {
      return !process(id).running() || (serving(id) && member(id).tree == member(leader_).tree);
    };
    return simulation.run_until(
        [&] {
          for (int id = 1; id <= size(); ++id) {
            if (leader_ == 0 || !agrees(id)) return false;
          }
          return true;
        },
        limit);
  }

  sim::Simulation simulation;
  /// Whether two transactions were ever committed after the same one, or gave different trees.
  bool diverged = false;

 private:
  /// A zxid, and the digest of the tree there.
  using TreeState = std::pair<std::int64_t, std::uint64_t>;

  struct Member {
    sim::Machine* machine = nullptr;
    sim::Process* process = nullptr;
    Server* server = nullptr;
    TreeState tree;
    std::vector<std::string> log;
    std::string exit_reason;
  };

  static std::string host(int id) { return "zookeeper-" + std::to_string(id); }
  Member& member(int id) { return members_.at(id - 1); }

  void install(const ZooKeeperSettings& settings) {
    Member& added = member(settings.id);
    const auto build = [&added, settings](Runtime& runtime) {
      auto server = std::make_unique<Server>(runtime, settings);
      added.server = server.get();
      return server;
    };
    added.machine = &simulation.add_machine(host(settings.id));
    added.process = &added.machine->add_process(
        host(settings.id),
        {.factory = build,
         .observer = this,
         .log = [&added](LogLevel, std::string_view line) { added.log.emplace_back(line); },
         .on_exit = [&added](const sim::Exit& exit) { added.exit_reason = exit.reason; }});
  }

  void observe(const Event& event) override {
    event.match([this](const event::ZooKeeperLeaderElected& elected) { leader_ = elected.server; },
                [this](const event::ZooKeeperRestored& restored) {
                  member(restored.server).tree = {restored.zxid, restored.tree_digest};
                },
                [this](const event::ZooKeeperCommitted& commit) {
                  const TreeState tree{commit.zxid, commit.tree_digest};
                  member(commit.server).tree = tree;
                  diverged |= successors_.emplace(commit.previous_zxid, tree).first->second != tree;
                });
  }

  std::vector<Member> members_;
  int leader_ = 0;
  std::map<std::int64_t, TreeState> successors_;
};

/// A Client on a machine of its own. Its calls run the simulation until they have an answer.
class TestClient {
 public:
  /// With no servers in `options`, it uses all.
  TestClient(TestEnsemble& ensemble, ClientOptions options = {})
      : node(ensemble.simulation,
             "client-" + std::to_string(ensemble.simulation.machines().size())),
        client(
            node.runtime(), with_servers(std::move(options), ensemble.size()),
            [this](SessionEvent event) { session_events.push_back(event.type); },
            [this](const WatchEvent& event) { watch_events.push_back(event); }) {
    node.on_event = [this](const Event& event) {
      event.match([this](const event::ZooKeeperSessionEstablished& established) {
        credentials = {SessionId{established.session}, std::string(established.password)};
      });
    };
  }
  /// Uses one server only.
  TestClient(TestEnsemble& ensemble, int server)
      : TestClient(ensemble, {.servers = {TestEnsemble::endpoint(server)}}) {}

  Result<std::string, Error> create(const std::string& path, const std::string& data = "",
                                    CreateMode mode = CreateMode::persistent) {
    return node.await<Result<std::string, Error>>(
        [&](auto done) { return client.create(path, data, mode, std::move(done)); });
  }
  Error remove(const std::string& path, std::int32_t version = any_version) {
    return node.await<Error>(
        [&](auto done) { return client.remove(path, version, std::move(done)); });
  }
  Result<Stat, Error> set(const std::string& path, const std::string& data,
                          std::int32_t version = any_version) {
    return node.await<Result<Stat, Error>>(
        [&](auto done) { return client.set_data(path, data, version, std::move(done)); });
  }
  Result<std::vector<OpResult>, MultiError> multi(const std::vector<Op>& ops) {
    return node.await<Result<std::vector<OpResult>, MultiError>>(
        [&](auto done) { return client.multi(ops, std::move(done)); });
  }
  Result<Stat, Error> exists(const std::string& path, Watch watch = Watch::no) {
    return node.await<Result<Stat, Error>>(
        [&](auto done) { return client.exists(path, watch, std::move(done)); });
  }
  Result<NodeData, Error> get(const std::string& path, Watch watch = Watch::no) {
    return node.await<Result<NodeData, Error>>(
        [&](auto done) { return client.get_data(path, watch, std::move(done)); });
  }
  Result<std::vector<std::string>, Error> children(const std::string& path,
                                                   Watch watch = Watch::no) {
    return node.await<Result<std::vector<std::string>, Error>>(
        [&](auto done) { return client.get_children(path, watch, std::move(done)); });
  }
  Error sync() {
    return node.await<Error>([&](auto done) { return client.sync(std::move(done)); });
  }
  void close() {
    node.await<bool>([&](auto done) {
      return client.close([done = std::move(done)]() mutable { done(true); });
    });
  }

  /// Runs until `type` is the latest session event.
  [[nodiscard]] bool becomes(SessionEvent::Type type, Duration limit = 60s) {
    return node.run_until([&] { return !session_events.empty() && session_events.back() == type; },
                          limit);
  }

  SimulatedNode node;
  Client client;
  Credentials credentials;
  std::vector<SessionEvent::Type> session_events;
  std::vector<WatchEvent> watch_events;

 private:
  static ClientOptions with_servers(ClientOptions options, int size) {
    if (!options.servers.empty()) return options;
    for (int id = 1; id <= size; ++id) options.servers.push_back(TestEnsemble::endpoint(id));
    return options;
  }
};

}  // namespace faultline::zookeeper
