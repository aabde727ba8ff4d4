#pragma once

#include "sim/disk/process_disk.hpp"
#include "sim/process/life.hpp"

namespace faultline::sim {

/// The Runtime that core code gets: one loop's view of its process and machine.
class LoopRuntime final : public Runtime, private Clock, private Network {
 public:
  LoopRuntime(Life& life, Random random);

  Loop& loop() { return loop_; }

  Clock& clock() override { return *this; }
  Network& network() override { return *this; }
  Disk& disk() override { return disk_; }
  Random& random() override { return random_; }
  void observe(const Event& event) override;
  void charge(Work work, std::uint64_t units) override;
  std::unique_ptr<SideLoop> start_side_loop() override;
  void exit(ExitStatus status, std::string_view reason) override;
  void probe(std::string_view name) override;
  bool perturbed(std::string_view point) override { return hardware_.perturbations.strikes(point); }
  Duration perturbing_delay(std::string_view point) override {
    return hardware_.perturbations.delay_at(point);
  }
  Defect defect() const override { return life_.options().defect; }

 private:
  bool logs(LogLevel level) const override;
  void write_log(LogLevel level, std::string_view line) override;

  Instant now() const override { return hardware_.clock.monotonic(loop_.time()); }
  WallTime wall_time() const override { return hardware_.clock.wall(loop_.time()); }
  Handle after(Duration delay, Callback<> callback) override;

  std::unique_ptr<Connection> connect(const Endpoint& peer) override;
  Result<std::unique_ptr<Listener>> listen(const Endpoint& local, Acceptor on_accept) override;

  Life& life_;
  Hardware& hardware_;
  Random random_;
  Loop loop_;
  ProcessDisk disk_;
};

}  // namespace faultline::sim
