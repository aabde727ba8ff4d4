#include "tests/scenario/zookeeper_servers/servers.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>

#include "core/host/service_thread.hpp"
#include "core/zookeeper/server.hpp"
#include "tests/support/test_socket.hpp"

namespace faultline::zookeeper {
namespace {

constexpr const char* apache_jar = "/usr/share/java/zookeeper.jar";

/// Debian's ZooKeeper, which ends when this is dropped or the test process dies.
class ApacheProcess {
 public:
  explicit ApacheProcess(const ZooKeeperSettings& settings) {
    const std::string config = settings.data_dir + "/zoo.cfg";
    std::ofstream file(config);
    for (const auto& [name, value] : describe(settings)) file << name << '=' << value << '\n';
    file << "dataDir=" << settings.data_dir << "\nclientPort=" << settings.client_endpoint.port
         << "\nclientPortAddress=127.0.0.1\nadmin.enableServer=false\n"
         << "4lw.commands.whitelist=ruok,isro,srvr,envi\n";
    file.close();
    id_ = ::fork();
    if (id_ != 0) return;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::execlp("java", "java", "-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
             "-XX:-UsePerfData", "-cp", apache_jar,
             "org.apache.zookeeper.server.ZooKeeperServerMain", config.c_str(), nullptr);
    ::_exit(1);
  }
  ApacheProcess(const ApacheProcess&) = delete;
  ~ApacheProcess() {
    if (id_ < 0) return;
    ::kill(id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }

 private:
  pid_t id_;
};

struct RunningServer {
  TemporaryDirectory directory;
  Endpoint endpoint;
  std::optional<host::ServiceThread> faultline;
  std::optional<ApacheProcess> apache;
  int tests_served = 0;
};

class RunningServers : public testing::Environment {
 public:
  void TearDown() override { by_name.clear(); }
  std::map<std::string, RunningServer> by_name;
};

auto* const running =
    static_cast<RunningServers*>(testing::AddGlobalTestEnvironment(new RunningServers));

}  // namespace

void BothServers::SetUp() {
  const bool is_apache = GetParam() == "apache";
  ASSERT_TRUE(!is_apache || world.runtime().disk().exists(apache_jar))
      << "install Debian's zookeeper package, as tools/test does";
  RunningServer& entry = running->by_name[GetParam()];
  if (entry.tests_served++ == 0) {
    entry.endpoint = {"127.0.0.1", (*world.runtime().network().listen({"127.0.0.1"}, {}))->port()};
    const ZooKeeperSettings settings{.data_dir = entry.directory.path(),
                                     .client_endpoint = entry.endpoint,
                                     .peers = {{.id = 1}},
                                     .tick_time = 200ms,
                                     .min_session_timeout = min_session_timeout,
                                     .max_session_timeout = max_session_timeout};
    if (is_apache) {
      entry.apache.emplace(settings);
    } else {
      entry.faultline.emplace(host::LoopOptions{.log_level = LogLevel::warning}, [&](Runtime& own) {
        return std::make_unique<Server>(own, settings);
      });
    }
  }
  server = entry.endpoint;
  const Instant deadline = world.runtime().clock().now() + 60s;
  while (ask("isro") != "rw") {
    ASSERT_LT(world.runtime().clock().now(), deadline) << "the server does not serve";
    world.run_for(50ms);
  }
  root = "/test-" + std::to_string(entry.tests_served);
  ASSERT_TRUE(connect()->create("/"));
}

std::unique_ptr<BothServers::App> BothServers::connect(ClientOptions options) {
  if (options.servers.empty()) options.servers = {server};
  if (options.chroot.empty()) options.chroot = root;
  auto app = std::make_unique<App>(std::move(options), world);
  EXPECT_TRUE(world.run_until([&] { return !app->session_events.empty(); }));
  return app;
}

std::string BothServers::ask(std::string_view word) {
  TestSocket socket(world.runtime(), server);
  socket.send(word);
  world.run_until([&] { return socket.closed.has_value(); }, 5s);
  return socket.received;
}

}  // namespace faultline::zookeeper
