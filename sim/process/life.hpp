#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/process.hpp"
#include "sim/process/hardware.hpp"

namespace faultline::sim {

class LoopRuntime;

/// A process from one start to the end that follows. Its runtimes outlast it, fenced.
class Life {
 public:
  Life(Hardware& hardware, const std::string& name, const ProcessOptions& options, Random random);
  ~Life();

  /// Builds the service.
  void begin();
  bool ended() const { return ended_; }
  LoopRuntime& main() { return *runtimes_.front(); }

  void stop();
  void kill();
  void kill_at_disk_call(int nth) { disk_calls_to_live_ = nth; }
  void set_paused(bool paused);
  /// Cuts the process off from the world, without ending it yet.
  void fence();
  /// Frees the sockets and destroys the service, and tells nobody.
  void dismantle();

  // For runtimes.
  Hardware& hardware() { return hardware_; }
  const std::string& name() const { return name_; }
  const ProcessOptions& options() const { return options_; }
  LoopRuntime& add_loop();
  void exit_at(Time time, Exit exit);
  void before_disk_change();

 private:
  Hardware& hardware_;
  const std::string& name_;
  const ProcessOptions& options_;
  Random random_;
  std::vector<std::unique_ptr<LoopRuntime>> runtimes_;
  std::unique_ptr<Service> service_;
  /// Zero unless a kill is waiting for a disk call.
  int disk_calls_to_live_ = 0;
  std::optional<Exit> exit_;
  Wakeup exiting_;
  bool stopping_ = false;
  bool ended_ = false;
};

}  // namespace faultline::sim
