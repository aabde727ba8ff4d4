#pragma once

#include <csignal>
#include <functional>

#include "core/host/reactor.hpp"

namespace faultline::serve {

/// While it lasts, the signals that ask a process to end come to the loop, and so does SIGCHLD.
/// SIGPIPE is dropped.
class Signals {
 public:
  struct Signal {
    int number;
    /// Then the whole foreground process group has had it.
    bool from_terminal;
  };

  Signals(host::Reactor& reactor, std::function<void(Signal)> handler);
  Signals(const Signals&) = delete;
  ~Signals() { restore(); }

  /// For a forked child too.
  void restore() const;

 private:
  void receive();

  std::function<void(Signal)> handler_;
  sigset_t blocked_before_{};
  std::unique_ptr<host::Reactor::Watch> source_;
  Handle next_;
};

}  // namespace faultline::serve
