#pragma once

#include <functional>
#include <memory>

#include "scenarios/cluster/run.hpp"
#include "tools/serve/arrival.hpp"
#include "tools/serve/terms.hpp"

namespace faultline::serve {

struct ServerOptions {
  /// The user's. Without one, the run lasts until its duration or a signal.
  std::vector<std::string> command;
  bool command_writes_to_stderr = false;
  std::uint64_t memory_bytes = 0;
  /// Where the run is recorded, for reports. May be empty.
  std::string recording;

  std::function<void(const Arrival&)> on_arrival;
  /// Clients can connect. It gets a NAME=VALUE line for each variable that the command is given.
  std::function<void(const std::string&)> on_ready;
  /// Several times a second.
  std::function<void()> on_tick;
  /// Runs in a copy of this process that goes on to conclude the run. It has to see to it that the
  /// copy writes to no file or log.
  std::function<void()> on_fork;
};

/// Serves one run on real ports.
class Server {
 public:
  /// Takes a port for each broker, from `first_port` up, and one for the control API. With 0 the
  /// system picks them. Throws std::system_error.
  Server(std::int32_t brokers, std::uint16_t first_port, std::uint16_t control_port);
  ~Server();

  std::vector<std::uint16_t> broker_ports() const;

  /// `scenario` comes from `terms`. Throws if the run cannot go on, and has no verdict.
  scenario::RunResult serve(const scenario::Scenario& scenario, const Terms& terms,
                            const scenario::RunOptions& watchers, const ServerOptions& options);
  /// How much wall time the simulation could not keep up with.
  Duration slipped() const { return slipped_; }

 private:
  struct Site;
  class Session;

  std::unique_ptr<Site> site_;
  Duration slipped_{};
};

}  // namespace faultline::serve
