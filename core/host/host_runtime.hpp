#pragma once

#include "core/host/event_loop.hpp"
#include "core/host/logger.hpp"
#include "core/host/posix_disk.hpp"
#include "core/host/system_clock.hpp"
#include "core/host/tcp_network.hpp"

namespace faultline::host {

/// One loop, main or side, and all that its handlers can reach.
class HostRuntime final : public Runtime {
 public:
  explicit HostRuntime(LoopOptions options);

  Clock& clock() override { return clock_; }
  TcpNetwork& network() override { return network_; }
  Disk& disk() override { return disk_; }
  Random& random() override { return random_; }
  void observe(const Event& event) override;
  void charge(Work /*work*/, std::uint64_t /*units*/) override {}
  std::unique_ptr<SideLoop> start_side_loop() override;
  void exit(ExitStatus status, std::string_view reason) override;

  Reactor& reactor() { return reactor_; }
  const std::optional<Exit>& outcome() const { return outcome_; }

  /// As in EventLoop.
  Exit run();
  bool run_until(const std::function<bool()>& done, Duration limit);

 private:
  bool logs(LogLevel level) const override;
  void write_log(LogLevel level, std::string_view line) override { logger_.write(level, line); }

  void collect_ready(Instant give_up_at);
  void run_next();

  LoopOptions options_;
  Logger logger_;
  Random random_;
  Reactor reactor_;
  SystemClock clock_;
  TcpNetwork network_;
  PosixDisk disk_;
  std::optional<Exit> outcome_;
};

}  // namespace faultline::host
