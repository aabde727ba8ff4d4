#include "tools/serve/server.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "chaos/hunt/workers.hpp"
#include "core/host/host_runtime.hpp"
#include "reports/json.hpp"
#include "scenarios/model/units.hpp"
#include "tools/serve/child.hpp"
#include "tools/serve/control.hpp"
#include "tools/serve/signals.hpp"

namespace faultline::serve {
namespace {

constexpr Duration tick_interval = 20ms;
/// From asking the command to stop to killing it. The cluster serves on, so that it can clean up.
constexpr Duration patience_with_command = 5s;
/// For reading what the command sent before it exited, if something still holds a connection.
constexpr Duration patience_with_clients = 500ms;

std::uint64_t resident_bytes() {
  std::uint64_t all_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

/// Each broker takes two, and each connection one. Returns the limit as it was.
rlimit allow_many_descriptors() {
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit raised{before.rlim_max, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
  return before;
}

scenario::RunResult verdict_on(ServedRun& run, std::string_view command_failure,
                               const ServerOptions& options) {
  scenario::RunResult result = run.conclude(command_failure);
  result.recording = options.recording;
  return result;
}

}  // namespace

struct Server::Site {
  rlimit descriptor_limit = allow_many_descriptors();
  host::HostRuntime loop{{.name = "serve"}};
  host::SocketContext sockets{loop.reactor(), loop.clock()};
  std::deque<Port> brokers;
  std::optional<Port> control;
};

/// The part of a run during which clients can connect.
class Server::Session {
 public:
  Session(Site& site, ServedRun& run, const Terms& terms, const ServerOptions& options)
      : site_(site), run_(run), terms_(terms), options_(options) {
    std::string lines;
    for (const auto& [name, value] : variables()) lines += fmt::format("{}={}\n", name, value);
    options.on_ready(lines);
    if (!options.command.empty()) child_.emplace(options.command, [this] { prepare_child(); });
    ticker_.start(tick_interval);
  }

  /// Returns how the command failed, if it did.
  std::string play() {
    const host::Exit exit = site_.loop.run();
    if (exit.thrown) throw std::runtime_error(exit.reason);
    if (!child_ || run_.broke_down()) return "";
    if (!run_.over()) return child_->failure();
    return "was still running at the limit of " + scenario::format_duration(run_.now());
  }

  Duration slipped() const { return pacer_.slipped(); }

 private:
  std::vector<std::pair<const char*, std::string>> variables() const {
    // A broker that an operation has yet to add would only refuse.
    std::string servers;
    for (int index = 0; index < run_.inside().stage().scenario.cluster.brokers; ++index) {
      servers += fmt::format("{}{}:{}", index == 0 ? "" : ",", loopback, terms_.ports[index]);
    }
    return {
        {"KAFKA_BOOTSTRAP_SERVERS", servers},
        {"FAULTLINE_CONTROL_URL", fmt::format("http://{}:{}", loopback, site_.control->number())}};
  }

  void prepare_child() const {
    for (const auto& [name, value] : variables()) setenv(name, value.c_str(), /*replace=*/1);
    if (options_.command_writes_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
    setrlimit(RLIMIT_NOFILE, &site_.descriptor_limit);
    signals_.restore();
  }

  void on_signal(Signals::Signal signal) {
    if (signal.number == SIGCHLD) return child_ ? child_->reap() : void();
    // Not a second SIGTERM: `timeout` sends two, to the process and to its group.
    if (stopping_since_ && signal.from_terminal && child_) child_->stop(SIGKILL);
    begin_to_stop(signal.from_terminal ? 0 : signal.number);
  }

  void begin_to_stop(int signal_for_child) {
    if (stopping_since_) return;
    stopping_since_ = clock_.now();
    if (child_) child_->stop(signal_for_child);
  }

  void tick() {
    ticker_.start(tick_interval);
    options_.on_tick();
    limit_memory();
    if (run_.over()) begin_to_stop(SIGTERM);
    const Instant now = clock_.now();
    if (child_ && child_->running()) {
      if (stopping_since_ && now > *stopping_since_ + patience_with_command) child_->stop(SIGKILL);
      return;
    }
    if (!child_ && !stopping_since_) return;
    // The first of these ticks leaves time to accept the connections that are waiting.
    if (!ending_since_) {
      ending_since_ = now;
    } else if (!pacer_.has_clients() || now > *ending_since_ + patience_with_clients) {
      site_.loop.exit(ExitStatus::clean, "done");
    }
  }

  /// A limit on the address space, as workers have, would pass to the command.
  void limit_memory() const {
    if (resident_bytes() <= options_.memory_bytes) return;
    throw scenario::LimitExceeded(
        fmt::format("the run went over its {} MiB of memory. It holds every record that its logs "
                    "retain: write less, retain less, or raise --max-memory",
                    options_.memory_bytes >> 20));
  }

  /// Concludes a copy of the process, and so leaves the run as it was.
  Response rehearse() {
    const chaos::WorkerLimits limits{.memory_bytes = options_.memory_bytes, .full_exit = false};
    const chaos::WorkerOutcome document = chaos::run_in_worker(limits, [this] {
      options_.on_fork();
      return report::json_document(std::array{verdict_on(run_, "", options_)}, terms_.version);
    });
    if (document) return {200, *document};
    return error_response(500, "the run could not be judged: " + document.error().reason);
  }

  Site& site_;
  ServedRun& run_;
  const Terms& terms_;
  const ServerOptions& options_;
  Clock& clock_ = site_.loop.clock();
  Signals signals_{site_.loop.reactor(), [this](Signals::Signal signal) { on_signal(signal); }};
  std::optional<Child> child_;
  Pacer pacer_{clock_, site_.brokers, run_};
  Control control_{run_, pacer_, terms_.version, [this] { return rehearse(); }};
  HttpServer http_{clock_, *site_.control,
                   [this](const Request& request) { return control_.handle(request); }};
  Timer ticker_{clock_, [this] { tick(); }};
  std::optional<Instant> stopping_since_;
  std::optional<Instant> ending_since_;
};

Server::Server(std::int32_t brokers, std::uint16_t first_port, std::uint16_t control_port)
    : site_(std::make_unique<Site>()) {
  for (std::int32_t index = 0; index < brokers; ++index) {
    const auto port = static_cast<std::uint16_t>(first_port == 0 ? 0 : first_port + index);
    site_->brokers.emplace_back(site_->sockets, port);
  }
  site_->control.emplace(site_->sockets, control_port);
}

Server::~Server() = default;

std::vector<std::uint16_t> Server::broker_ports() const {
  std::vector<std::uint16_t> ports;
  for (const Port& port : site_->brokers) ports.push_back(port.number());
  return ports;
}

scenario::RunResult Server::serve(const scenario::Scenario& scenario, const Terms& terms,
                                  const scenario::RunOptions& watchers,
                                  const ServerOptions& options) {
  ServedRun run(scenario, terms, watchers, options.on_arrival);
  std::string command_failure;
  if (!run.broke_down()) {
    Session session(*site_, run, terms, options);
    command_failure = session.play();
    slipped_ = session.slipped();
  }
  return verdict_on(run, command_failure, options);
}

}  // namespace faultline::serve
