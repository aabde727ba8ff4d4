#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/runtime/runtime.hpp"

namespace faultline {
class Observer;
}

namespace faultline::sim {

struct Hardware;
class Life;

/// How one life of a process ended.
struct Exit {
  enum class Cause { clean, failed, killed };

  Cause cause;
  /// What the service passed to Runtime::exit.
  std::string reason;
};

struct ProcessOptions {
  /// Builds the service at each start. Without it the process runs only what execute() is given.
  std::function<std::unique_ptr<Service>(Runtime&)> factory;
  Observer* observer = nullptr;
  /// Takes the lines at `log_level` and above. Logging never changes a run.
  std::function<void(LogLevel, std::string_view line)> log;
  LogLevel log_level = LogLevel::info;
  Defect defect = Defect::none;
  /// Hears of each probe that is reached.
  std::function<void(std::string_view name)> on_probe;
  /// Hears that a sync has been asked for.
  std::function<void()> on_sync;
  /// Gives the process a connection in place of each one that it makes.
  std::function<std::unique_ptr<Connection>(const Endpoint& peer, std::unique_ptr<Connection>)>
      on_connect;
  /// Called once the service is destroyed, however it ended. It may start the process again.
  std::function<void(const Exit&)> on_exit;
};

/// A program installed on a machine. Each start begins a new life with a new Runtime, and nothing
/// but the disk carries over.
///
/// These calls are for the harness: none may come from a handler of the process itself, which
/// includes its Observer. Those that act on a running process do nothing to one that is not.
class Process {
 public:
  Process(Hardware& hardware, std::string name, ProcessOptions options);
  ~Process();

  const std::string& name() const { return name_; }
  bool running() const;

  /// Boots the machine if it has no power, and builds the service before it returns.
  void start();
  /// SIGTERM: has the loop call Service::stop.
  void stop();
  /// SIGKILL. The kernel closes the sockets and keeps the page cache.
  void kill();
  /// Kills the process in place of the `nth` call from now, counted from 1, that would change or
  /// sync its disk. The call throws, which unwinds the handler.
  void kill_at_disk_call(int nth);
  /// SIGSTOP and SIGCONT, for all loops. The kernel goes on accepting and buffering.
  void pause();
  void resume();

  /// The main loop of the latest life. It may be used outside any handler. When that life ends it
  /// is fenced, so that calls on it have no effect, but stays valid as long as the Simulation.
  Runtime& runtime();
  /// Runs `code` at once as a handler of the main loop.
  void execute(const std::function<void()>& code);

 private:
  Hardware& hardware_;
  std::string name_;
  ProcessOptions options_;
  std::vector<std::unique_ptr<Life>> lives_;

  friend class Machine;
};

}  // namespace faultline::sim
