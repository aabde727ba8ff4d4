#pragma once

#include <gmock/gmock.h>

#include "tests/support/blocking_zookeeper_client.hpp"
#include "tests/support/world.hpp"

namespace faultline::zookeeper {

/// Runs each test against Faultline's server and Apache's, on loopback. Each server starts when it
/// is first needed and serves all tests, so a test keeps to its own `root`.
class BothServers : public testing::TestWithParam<std::string> {
 protected:
  using App = BlockingClient<World&>;

  static constexpr Duration min_session_timeout = 2s;
  static constexpr Duration max_session_timeout = 40s;

  void SetUp() override;

  /// A connected client that sees only `root`, unless `options` name another chroot.
  std::unique_ptr<App> connect(ClientOptions options = {});
  /// The answer to a four-letter word.
  std::string ask(std::string_view word);

  RealWorld world;
  Endpoint server;
  std::string root;
};

}  // namespace faultline::zookeeper

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define ON_BOTH_SERVERS(Suite)                                                \
  using Suite = BothServers;                                                  \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("faultline", "apache"), \
                           [](const auto& server) { return server.param; })
// NOLINTEND(bugprone-macro-parentheses)
