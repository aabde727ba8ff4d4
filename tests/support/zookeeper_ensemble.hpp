#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/zookeeper/server.hpp"
#include "tests/support/blocking_zookeeper_client.hpp"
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

/// A client on a machine of its own.
class TestClient : public BlockingClient<SimulatedNode> {
 public:
  /// With no servers in `options`, it uses all.
  TestClient(TestEnsemble& ensemble, ClientOptions options = {})
      : BlockingClient(with_servers(std::move(options), ensemble.size()), ensemble.simulation,
                       "client-" + std::to_string(ensemble.simulation.machines().size())) {}
  /// Uses one server only.
  TestClient(TestEnsemble& ensemble, int server)
      : TestClient(ensemble, {.servers = {TestEnsemble::endpoint(server)}}) {}

 private:
  static ClientOptions with_servers(ClientOptions options, int size) {
    if (!options.servers.empty()) return options;
    for (int id = 1; id <= size; ++id) options.servers.push_back(TestEnsemble::endpoint(id));
    return options;
  }
};

}  // namespace faultline::zookeeper
