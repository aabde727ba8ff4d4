#include "tools/cli/node_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>

namespace faultline::cli {
namespace {

/// This program by its name, which `ps` shows, unless a new build has taken that since.
std::filesystem::path own_program() {
  const std::filesystem::path running = "/proc/self/exe";
  const std::filesystem::path named = read_symlink(running);
  return exists(named) ? named : running;
}

}  // namespace

NodeProcess::NodeProcess(const std::string& directory, std::vector<std::string> arguments,
                         const std::string& log_path) {
  const host::Descriptor log(
      open(log_path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!log) throw std::system_error(host::last_error(), "cannot open " + log_path);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(host::last_error(), "pipe");
  output_ = host::Descriptor(ends[0]);
  const host::Descriptor input(ends[1]);

  const std::filesystem::path program = own_program();
  std::vector<char*> words{program_invocation_name};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);

  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(host::last_error(), "cannot start a node");
  if (pid_ > 0) return;

  sigset_t none;
  sigemptyset(&none);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The parent may have died before that took effect.
  if (getppid() == parent && setpgid(0, 0) == 0 && sigprocmask(SIG_SETMASK, &none, nullptr) == 0 &&
      dup2(input.number(), STDOUT_FILENO) >= 0 && dup2(log.number(), STDERR_FILENO) >= 0 &&
      chdir(directory.c_str()) == 0) {
    execv(program.c_str(), words.data());
  }
  std::perror("cannot start a node");
  std::_Exit(EXIT_FAILURE);
}

NodeProcess::~NodeProcess() {
  if (pid_ == 0) return;
  signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void NodeProcess::signal(int number) const {
  if (pid_ != 0) kill(pid_, number);
}

std::optional<std::string> NodeProcess::receive() {
  std::array<char, 1024> block{};
  const ssize_t size = read(output(), block.data(), block.size());
  if (size > 0) {
    printed_.append(block.data(), size);
    return std::nullopt;
  }
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  if (WIFSIGNALED(status)) return fmt::format("died of signal {}", WTERMSIG(status));
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace faultline::cli
