#include "scenarios/real/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "core/host/paths.hpp"
#include "core/runtime/files.hpp"
#include "scenarios/real/bulletin.hpp"

namespace faultline::scenario {
namespace {

/// The keeper's own side. It blocks every signal, so that only the harness's end is its own.
class KeeperProcess {
 public:
  KeeperProcess(int channel, const std::string& directory, const std::function<void(int)>& serve)
      : channel_(channel), directory_(directory), serve_(serve) {}

  void run() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    const host::Descriptor children(signalfd(-1, &signals, SFD_NONBLOCK));
    std::array<pollfd, 2> watched{{{channel_, POLLIN}, {children.number(), POLLIN}}};
    while (poll(watched.data(), watched.size(), -1) > 0) {
      signalfd_siginfo news{};
      if (read(children.number(), &news, sizeof news) > 0) reap(WNOHANG);
      if (watched[0].revents == 0) continue;
      Keeper::Order order{};
      if (recv(channel_, &order, sizeof order, 0) <= 0) break;
      obey(order);
    }
    obey(Keeper::Order::wipe);
    rmdir(parent_directory(directory_).c_str());
  }

 private:
  void obey(Keeper::Order order) {
    switch (order) {
      case Keeper::Order::start: return start();
      case Keeper::Order::stop: return signal(SIGTERM);
      case Keeper::Order::pause: return signal(SIGSTOP);
      case Keeper::Order::resume: return signal(SIGCONT);
      case Keeper::Order::kill: return kill();
      case Keeper::Order::wipe:
        kill();
        if (const auto error = host::remove_tree(directory_)) {
          fmt::print(stderr, "cannot remove {}: {}\n", directory_, error.message());
        }
    }
  }

  void start() {
    const pid_t keeper = getpid();
    const pid_t server = fork();
    if (server < 0) {
      post(channel_, {.kind = Bulletin::Kind::crashed, .text = host::last_error().message()});
      return;
    }
    server_ = server;
    if (server > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == keeper) serve_(channel_);
    std::_Exit(EXIT_SUCCESS);
  }

  void signal(int number) const {
    if (server_ > 0) ::kill(server_, number);
  }

  void kill() {
    signal(SIGKILL);
    reap(0);
  }

  void reap(int options) {
    int status = 0;
    if (server_ == 0 || waitpid(server_, &status, options) != server_) return;
    server_ = 0;
    const bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    if (status != 0 && !killed) {
      post(channel_, {.kind = Bulletin::Kind::crashed,
                      .text = WIFSIGNALED(status)
                                  ? fmt::format("its process died: {}", strsignal(WTERMSIG(status)))
                                  : fmt::format("it exited with status {}", WEXITSTATUS(status))});
    }
    post(channel_, {.kind = Bulletin::Kind::exited, .numbers = {killed ? 1 : 0}});
  }

  int channel_;
  const std::string& directory_;
  const std::function<void(int)>& serve_;
  pid_t server_ = 0;
};

}  // namespace

Keeper::Keeper(const std::string& name, const std::string& directory,
               const std::function<void(int channel)>& serve) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0) {
    throw std::system_error(host::last_error(), "cannot start " + name);
  }
  channel_ = host::Descriptor(ends[0]);
  const host::Descriptor own_end(ends[1]);
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(host::last_error(), "cannot start " + name);
  if (pid_ > 0) return;

  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  setpgid(0, 0);
  prctl(PR_SET_NAME, name.c_str());
  // A copy of another keeper's channel would hide the harness's end from it.
  constexpr int channel = STDERR_FILENO + 1;
  dup2(own_end.number(), channel);
  closefrom(channel + 1);
  KeeperProcess(channel, directory, serve).run();
  std::_Exit(EXIT_SUCCESS);
}

Keeper::~Keeper() {
  shutdown(channel_.number(), SHUT_RDWR);
  waitpid(pid_, nullptr, 0);
}

void Keeper::tell(Order order) const { send(channel(), &order, sizeof order, MSG_NOSIGNAL); }

}  // namespace faultline::scenario
