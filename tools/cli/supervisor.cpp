#include "tools/cli/supervisor.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "tools/cli/commands.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

constexpr Duration first_restart_pause = 250ms;
constexpr Duration longest_restart_pause = 10s;
constexpr Duration patience_at_stop = 20s;

Instant steady_now() { return std::chrono::steady_clock::now(); }

std::string last_line_of(const std::string& path) {
  std::ifstream file(path);
  std::string last;
  for (std::string line; std::getline(file, line);) last = line;
  return last;
}

host::Descriptor catch_stop_signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&set, number);
  // Under nohup a hang-up has to stay ignored, and a blocked signal never is.
  if (std::signal(SIGHUP, SIG_DFL) == SIG_IGN) {
    std::signal(SIGHUP, SIG_IGN);
    sigdelset(&set, SIGHUP);
  }
  sigprocmask(SIG_BLOCK, &set, nullptr);
  host::Descriptor signals(signalfd(-1, &set, SFD_CLOEXEC));
  if (!signals) throw std::system_error(host::last_error(), "cannot catch signals");
  return signals;
}

}  // namespace

Supervisor::Supervisor(std::string directory)
    : directory_(std::move(directory)), signals_(catch_stop_signals()) {}

void Supervisor::start(const std::string& command, int id, const std::string& file) {
  Node& node = nodes_.emplace_back();
  node.command = command;
  node.name = fmt::format("{}-{}", command, id);
  node.file = file;
  launch(node);
}

bool Supervisor::await_ready() {
  const auto is_ready = [](const Node& node) { return node.process->ready(); };
  while (!stopping_ && !std::ranges::all_of(nodes_, is_ready)) {
    wait(std::nullopt, [this](const Node& node, const std::string& how) {
      throw UsageError(fmt::format("{} {}; {} ends with:\n{}", node.name, how, log_path(node),
                                   last_line_of(log_path(node))));
    });
  }
  return !stopping_;
}

void Supervisor::supervise() {
  while (!stopping_) {
    std::optional<Instant> next;
    for (Node& node : nodes_) {
      if (node.restart_at && *node.restart_at <= steady_now()) launch(node);
      if (node.restart_at && (!next || *node.restart_at < *next)) next = node.restart_at;
    }
    wait(next, [this](Node& node, const std::string& how) {
      print_warning(
          fmt::format("{} {}, and will be restarted; see {}", node.name, how, log_path(node)));
      node.pause = std::clamp(2 * node.pause, first_restart_pause, longest_restart_pause);
      node.restart_at = steady_now() + node.pause;
    });
  }
}

void Supervisor::stop(const std::string& command) {
  const auto is_left = [&](const Node& node) { return node.command == command && node.process; };
  for (const Node& node : nodes_) {
    if (is_left(node)) node.process->signal(SIGTERM);
  }
  const Instant deadline = steady_now() + patience_at_stop;
  while (!impatient_ && steady_now() < deadline && std::ranges::any_of(nodes_, is_left)) {
    wait(deadline, [](const Node&, const std::string&) {});
  }
  for (Node& node : nodes_) {
    if (!is_left(node)) continue;
    print_warning(node.name + " has not stopped, and is killed");
    node.process.reset();
  }
}

void Supervisor::launch(Node& node) {
  node.restart_at.reset();
  node.process.emplace(directory_, std::vector{node.command, node.name + '/' + node.file},
                       log_path(node));
}

std::string Supervisor::log_path(const Node& node) const {
  return fmt::format("{}/{}/log", directory_, node.name);
}

void Supervisor::wait(std::optional<Instant> deadline, const EndHandler& on_end) {
  std::vector<pollfd> watched{{.fd = signals_.number(), .events = POLLIN}};
  for (const Node& node : nodes_) {
    watched.push_back({.fd = node.process ? node.process->output() : -1, .events = POLLIN});
  }
  const auto timeout =
      deadline ? std::max<std::int64_t>(to_millis(*deadline - steady_now()) + 1, 0) : -1;
  if (poll(watched.data(), watched.size(), static_cast<int>(timeout)) < 0 && errno != EINTR) {
    throw std::system_error(host::last_error(), "cannot wait for the nodes");
  }

  auto outcome = watched.begin();
  signalfd_siginfo signal{};
  if (outcome->revents != 0 && read(outcome->fd, &signal, sizeof signal) > 0) {
    impatient_ = impatient_ || (stopping_ && signal.ssi_signo == SIGINT);
    stopping_ = true;
  }
  for (Node& node : nodes_) {
    if ((++outcome)->revents == 0) continue;
    if (const auto how = node.process->receive()) {
      node.process.reset();
      on_end(node, *how);
    } else if (node.process->ready()) {
      node.pause = {};
      fmt::print(stderr, "[pid {}] {}", node.process->pid(), node.process->printed());
    }
  }
}

}  // namespace faultline::cli
