#include "tools/serve/child.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "core/host/descriptor.hpp"
#include "core/runtime/time.hpp"

namespace faultline::serve {
namespace {

/// From SIGTERM to SIGKILL, and then until the wait is given up.
constexpr Duration patience_with_orphans = 2s;
/// As a shell has it.
constexpr int cannot_execute = 126;

std::set<pid_t> own_children() {
  std::ifstream list(fmt::format("/proc/self/task/{}/children", getpid()));
  return {std::istream_iterator<pid_t>(list), {}};
}

std::error_code obstacle_at(const std::filesystem::path& file) {
  std::error_code ignored;
  if (is_directory(file, ignored)) return std::make_error_code(std::errc::is_a_directory);
  return host::error_of(access(file.c_str(), X_OK));
}

}  // namespace

std::optional<std::string> obstacle_to_running(const std::string& program) {
  if (program.find('/') != std::string::npos) {
    const std::error_code error = obstacle_at(program);
    return error ? std::optional(error.message()) : std::nullopt;
  }
  const char* const path = std::getenv("PATH");
  std::istringstream folders(std::string(path != nullptr ? path : "/bin:/usr/bin") + ':');
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!obstacle_at(std::filesystem::path(folder) / program)) return std::nullopt;
  }
  return "no such program on PATH";
}

Child::Child(std::vector<std::string> words, const std::function<void()>& prepare)
    : strangers_(own_children()) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  // The command's orphans then become this process's children, and so can be found.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::fflush(nullptr);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(host::last_error(), "cannot start the command");
  if (pid_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) std::_Exit(cannot_execute);
  prepare();
  execvp(arguments.front(), arguments.data());
  std::perror(("error: cannot run " + words.front()).c_str());
  std::_Exit(cannot_execute);
}

Child::~Child() {
  if (running() || stopped_) end_family();
}

void Child::reap() {
  int status = 0;
  for (pid_t ended = waitpid(-1, &status, WNOHANG); ended > 0;
       ended = waitpid(-1, &status, WNOHANG)) {
    if (ended != pid_) continue;
    pid_ = 0;
    if (WIFSIGNALED(status)) {
      const int number = WTERMSIG(status);
      failure_ = fmt::format("was ended by signal {} ({})", number, strsignal(number));
    } else if (WEXITSTATUS(status) != 0) {
      failure_ = fmt::format("exited with status {}", WEXITSTATUS(status));
    }
  }
}

void Child::stop(int signal) {
  stopped_ = true;
  if (running()) kill(pid_, signal);
}

std::set<pid_t> Child::family() const {
  std::set<pid_t> members = own_children();
  std::erase_if(members, [this](pid_t member) { return strangers_.contains(member); });
  if (running()) members.insert(pid_);
  return members;
}

void Child::end_family() {
  const Instant began = std::chrono::steady_clock::now();
  std::set<pid_t> asked;
  for (auto members = family(); !members.empty(); members = family()) {
    const Duration waited = std::chrono::steady_clock::now() - began;
    if (waited > 2 * patience_with_orphans) return;
    for (const pid_t member : members) {
      if (asked.insert(member).second) kill(member, SIGTERM);
      if (waited > patience_with_orphans) kill(member, SIGKILL);
    }
    std::this_thread::sleep_for(5ms);
    reap();
  }
}

}  // namespace faultline::serve
