#pragma once

#include <gmock/gmock.h>

#include <deque>

#include "tests/support/simulated_node.hpp"
#include "tests/support/test_socket.hpp"
#include "tests/support/world.hpp"

namespace faultline {

class SimulatedWorld final : public World {
 public:
  SimulatedWorld() { EXPECT_FALSE(node_.disk().make_directory(directory())); }

  Runtime& runtime() override { return node_.runtime(); }
  std::string directory() const override { return "/data"; }
  std::optional<host::Exit> exit() const override {
    if (!node_.last_exit) return std::nullopt;
    const bool clean = node_.last_exit->cause == sim::Exit::Cause::clean;
    return host::Exit{clean ? ExitStatus::clean : ExitStatus::failed, node_.last_exit->reason};
  }

 private:
  bool run(const std::function<bool()>& done, Duration limit) override {
    return node_.run_until(done, limit);
  }

  SimulatedNode node_;
};

/// What core/runtime promises, tested alike on the simulator and on the host. The host has a second
/// turn on tmpfs, where shared ranges take another path.
class Contract : public testing::TestWithParam<std::string> {
 protected:
  /// Both ends of a connection.
  struct Pair {
    TestSocket& client;
    TestSocket& server;
  };

  Runtime& runtime() { return world->runtime(); }
  Clock& clock() { return runtime().clock(); }
  Disk& disk() { return runtime().disk(); }

  std::unique_ptr<Listener> listen(std::uint16_t port = 0) {
    return *runtime().network().listen({"127.0.0.1", port}, [this](auto connection) {
      accepted.emplace_back(std::move(connection));
    });
  }
  TestSocket& dial(std::uint16_t port, const std::string& host = "127.0.0.1") {
    return dialled_.emplace_back(runtime(), Endpoint{host, port});
  }
  Pair connect() {
    const auto listener = listen();
    const std::size_t before = accepted.size();
    TestSocket& client = dial(listener->port());
    if (!world->run_until([&] { return accepted.size() > before; })) {
      throw std::runtime_error("the connection was never accepted");
    }
    return {client, accepted.back()};
  }

  [[nodiscard]] bool receives(const TestSocket& socket, std::size_t size) {
    return world->run_until([&] { return socket.received.size() >= size; });
  }
  [[nodiscard]] bool closes(const TestSocket& socket) {
    return world->run_until([&] { return socket.closed.has_value(); });
  }

  /// Bytes in which a misplaced or zeroed one shows.
  static std::string pattern(std::size_t size) {
    std::string text;
    for (int count = 0; count < 20'000; ++count) text += std::to_string(count) + ' ';
    while (text.size() < size) text += text;
    return text.substr(0, size);
  }

  /// More than the buffers at both ends of a connection hold.
  static constexpr std::size_t flood_bytes = 16 << 20;

  std::unique_ptr<World> world = make_world();
  std::deque<TestSocket> accepted;

 private:
  static std::unique_ptr<World> make_world() {
    if (GetParam() == "simulated") return std::make_unique<SimulatedWorld>();
    return std::make_unique<RealWorld>(GetParam() == "tmpfs" ? "/dev/shm" : "/tmp");
  }

  std::deque<TestSocket> dialled_;
};

}  // namespace faultline

#define ON_RUNTIMES(Suite, ...)                                     \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(__VA_ARGS__), \
                           [](const auto& runtime) { return runtime.param; })
