#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "core/host/directory_lock.hpp"
#include "core/host/service_thread.hpp"
#include "core/runtime/assert.hpp"
#include "tests/support/test_socket.hpp"
#include "tests/support/world.hpp"

namespace faultline::host {
namespace {

using testing::HasSubstr;

/// Lowers one of the process's limits for as long as it lives.
class LoweredLimit {
 public:
  LoweredLimit(int resource, rlim_t value) : resource_(resource) {
    ::getrlimit(resource, &before_);
    const rlimit lowered{value, before_.rlim_max};
    ::setrlimit(resource, &lowered);
  }
  LoweredLimit(const LoweredLimit&) = delete;
  ~LoweredLimit() { ::setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

struct StopsWith final : Service {
  explicit StopsWith(std::function<void()> action) : on_stop(std::move(action)) {}
  void stop() override { on_stop(); }
  std::function<void()> on_stop;
};

class Host : public testing::Test {
 protected:
  Runtime& runtime() { return world.runtime(); }
  std::unique_ptr<Listener> listen(const std::string& host) {
    return *runtime().network().listen(
        {host, 0}, [this](auto connection) { accepted.emplace_back(std::move(connection)); });
  }
  std::string path() const { return world.directory() + "/file"; }
  std::unique_ptr<File> open() { return *runtime().disk().open(path(), OpenMode::create); }

  RealWorld world;
  std::deque<TestSocket> accepted;
};

TEST_F(Host, ASignalBeginsACleanStop) {
  StopsWith service([&] { runtime().exit(ExitStatus::clean, "stopped"); });
  const Handle signal = runtime().clock().soon([] { std::raise(SIGTERM); });
  const Exit exit = world.loop().serve(service);
  EXPECT_EQ(exit.status, ExitStatus::clean);
  EXPECT_EQ(exit.reason, "stopped");
}

TEST_F(Host, ASecondSignalEndsAStopThatHangs) {
  StopsWith service([] { std::raise(SIGINT); });
  const Handle signal = runtime().clock().soon([] { std::raise(SIGINT); });
  EXPECT_EQ(world.loop().serve(service).status, ExitStatus::failed);
}

TEST_F(Host, ABrokenInvariantEndsTheLoopWithItsMessage) {
  const Handle bug = runtime().clock().soon([] { FAULTLINE_ASSERT(false, "two leaders"); });
  const Exit exit = world.loop().run();
  EXPECT_EQ(exit.status, ExitStatus::failed);
  EXPECT_THAT(exit.reason, HasSubstr("two leaders"));
}

TEST_F(Host, ASecondServiceRunsWhileTheFirstLoopIsBlocked) {
  std::atomic<bool> ran = false;
  ServiceThread second({}, [&](Runtime& own) {
    own.clock().after(1ms, [&] { ran = true, ran.notify_one(); }).detach();
    return std::make_unique<StopsWith>([&own] { own.exit(ExitStatus::clean, "asked to"); });
  });
  ran.wait(false);
  EXPECT_EQ(second.stop().reason, "asked to");
}

TEST_F(Host, ASecondServiceThatFailsCanEndTheFirst) {
  const ServiceThread second(
      {},
      [](Runtime& own) {
        own.exit(ExitStatus::failed, "no port");
        return std::make_unique<StopsWith>([] { ADD_FAILURE() << "stopped after its end"; });
      },
      [&](const Exit& exit) {
        world.loop().post([&, exit] { runtime().exit(exit.status, exit.reason); });
      });
  EXPECT_EQ(world.loop().run().reason, "no port");
}

TEST_F(Host, ABusyLoopStillServesItsSockets) {
  std::function<void()> spin = [&] { runtime().clock().soon(spin).detach(); };
  spin();
  const auto listener = listen("127.0.0.1");
  const TestSocket client(runtime(), {"127.0.0.1", listener->port()});
  EXPECT_TRUE(world.run_until([&] { return !accepted.empty(); }));
}

TEST_F(Host, NoTwoLoopsDrawTheSameNumbers) {
  EXPECT_NE(runtime().random()(), EventLoop().runtime().random()());
}

TEST_F(Host, StandardInputMayBeAFile) {
  const std::string text(300'000, 'x');
  ASSERT_FALSE(open()->append(Bytes::copy_of(text)));
  const Descriptor original(::dup(STDIN_FILENO));
  ::dup2(Descriptor(::open(path().c_str(), O_RDONLY)).number(), STDIN_FILENO);
  const TestSocket input(*world.loop().standard_input());
  EXPECT_TRUE(world.run_until([&] { return input.closed.has_value(); }));
  ::dup2(original.number(), STDIN_FILENO);
  EXPECT_TRUE(input.received == text);
}

TEST_F(Host, SpeaksIpv6) {
  if (!runtime().network().listen({"::1", 0}, {})) GTEST_SKIP() << "this machine has no IPv6";
  const auto listener = listen("::1");
  const TestSocket client(runtime(), {"[::1]", listener->port()});
  ASSERT_TRUE(world.run_until([&] { return !accepted.empty(); }));
  EXPECT_EQ(accepted[0].connection->peer_host(), "::1");
  EXPECT_EQ(fmt::format("{}", Endpoint{"::1", 9092}), "[::1]:9092");
}

TEST_F(Host, ACallerWaitsWhileDescriptorsAreShort) {
  const auto listener = listen("127.0.0.1");
  const int next_descriptor = Descriptor(::dup(STDERR_FILENO)).number();
  std::optional<LoweredLimit> room_for_one(std::in_place, RLIMIT_NOFILE, next_descriptor + 1);
  const TestSocket client(runtime(), {"127.0.0.1", listener->port()});
  world.run_for(100ms);
  EXPECT_TRUE(accepted.empty());
  room_for_one.reset();
  EXPECT_TRUE(world.run_until([&] { return !accepted.empty(); }));
  EXPECT_FALSE(client.closed);
}

TEST_F(Host, AnAppendThatDoesNotFitFailsAndLeavesItsFirstPart) {
  const auto file = open();
  std::optional<LoweredLimit> limit(std::in_place, RLIMIT_FSIZE, 4);
  const std::error_code error = file->append(Bytes::copy_of("too long"));
  limit.reset();
  EXPECT_EQ(error, std::errc::file_too_large);
  EXPECT_EQ(file->read(0, 8)->text(), "too ");
}

TEST_F(Host, TheLockOnADirectoryNamesItsHolderAndEndsWithIt) {
  const std::string directory = world.directory() + "/new/data";
  const pid_t holder = ::fork();
  if (holder == 0) {
    const auto held = DirectoryLock::acquire(directory);
    std::raise(SIGSTOP);
    ::_exit(0);
  }
  ::waitpid(holder, nullptr, WUNTRACED);
  const auto refused = DirectoryLock::acquire(directory);
  ::kill(holder, SIGKILL);
  ::waitpid(holder, nullptr, 0);
  ASSERT_FALSE(refused);
  EXPECT_THAT(refused.error(),
              HasSubstr(fmt::format("{} is in use by process {} (host_tests)", directory, holder)));
  EXPECT_TRUE(DirectoryLock::acquire(directory));
}

}  // namespace
}  // namespace faultline::host
