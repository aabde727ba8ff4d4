#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/runtime/runtime.hpp"

namespace faultline {
class Observer;
}

namespace faultline::host {

class HostRuntime;

/// How a loop ended. A broken invariant, or any other exception, is a failure with its message.
struct Exit {
  ExitStatus status = ExitStatus::clean;
  std::string reason;
  /// An exception ended it, not a call of Runtime::exit.
  bool thrown = false;
};

struct LoopOptions {
  /// Names the loop in its log lines, which go to standard error.
  std::string name;
  /// The least that is logged; none for silence.
  std::optional<LogLevel> log_level = LogLevel::info;
  /// Called on the thread of the loop, or side loop, that has something to report.
  Observer* observer = nullptr;
  /// For a loop whose thread holds a lock: hears just before it sleeps, and when it has woken.
  std::function<void(bool asleep)> on_sleep;
};

/// A Runtime on real sockets, files and time. Declare it before whatever is built on it.
///
///     host::EventLoop loop({.name = "broker"});
///     broker::Broker broker(loop.runtime(), settings);
///     const host::Exit exit = loop.serve(broker);
///
/// Only post() may be called from another thread.
class EventLoop {
 public:
  explicit EventLoop(LoopOptions options = {});
  /// Waits for the syncs and deletions that are under way.
  ~EventLoop();

  Runtime& runtime();

  /// Runs handlers until Runtime::exit.
  Exit run();
  /// The same, and SIGTERM or SIGINT calls Service::stop.
  Exit serve(Service& service);
  /// Runs handlers until `done`, which is asked after each, says yes. False if `limit` passed or
  /// the loop ended first.
  bool run_until(const std::function<bool()>& done, Duration limit = forever);
  /// Set once the loop has ended.
  const std::optional<Exit>& exit() const;

  /// Starts an operation and returns what it calls back with, or none if the loop ends first.
  template <class T>
  std::optional<T> await(const std::function<Handle(Callback<T>)>& start) {
    std::optional<T> outcome;
    const Handle pending = start([&](T value) { outcome.emplace(std::move(value)); });
    run_until([&] { return outcome.has_value(); });
    return outcome;
  }

  /// From now on the first SIGTERM or SIGINT runs `stop` on this loop, and a further SIGINT ends
  /// the loop as failed. For one loop in a process.
  void on_stop_signal(Callback<> stop);

  /// Runs `task` on this loop. From any thread, so take no Handle to it.
  void post(Callback<> task);

  /// The process's standard input, be it a terminal, a pipe or a file, as a connection that only
  /// receives. Its end comes as on_closed.
  Result<std::unique_ptr<Connection>> standard_input();

 private:
  std::unique_ptr<HostRuntime> runtime_;
};

}  // namespace faultline::host
