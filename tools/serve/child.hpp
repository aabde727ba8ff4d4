#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace faultline::serve {

/// Why `program` cannot be run, going by PATH if it has no slash. None if it can.
std::optional<std::string> obstacle_to_running(const std::string& program);

/// The user's command. It shares this process's terminal and process group, and does not outlive
/// this process.
class Child {
 public:
  /// `prepare` runs in the new process, before the command takes that over.
  Child(std::vector<std::string> words, const std::function<void()>& prepare);
  Child(const Child&) = delete;
  /// If the command is running or was told to stop, this ends it and all that it has started. What
  /// a command leaves behind of its own accord, such as a build tool's daemon, is left alone.
  ~Child();

  /// Call it on SIGCHLD.
  void reap();
  bool running() const { return pid_ != 0; }
  /// "exited with status 1". Empty if it succeeded, or is still running.
  const std::string& failure() const { return failure_; }

  /// Sends a signal, unless that is 0.
  void stop(int signal);

 private:
  /// The command, and those of its descendants that have lost their parents.
  std::set<pid_t> family() const;
  void end_family();

  /// Children that this process had before: a shell can leave it those of a redirection.
  std::set<pid_t> strangers_;
  pid_t pid_ = 0;
  bool stopped_ = false;
  std::string failure_;
};

}  // namespace faultline::serve
