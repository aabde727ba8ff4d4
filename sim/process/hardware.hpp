#pragma once

#include "sim/disk/volume.hpp"
#include "sim/network/fabric.hpp"
#include "sim/process/perturbations.hpp"

namespace faultline::sim {

/// A machine's monotonic and wall clocks, as functions of true time.
class MachineClock {
 public:
  /// The monotonic clock starts from `uptime`, so that readings of two machines do not compare.
  MachineClock(double drift, Duration uptime) : drift_(drift), uptime_(uptime) {}

  Instant monotonic(Time time) const { return Instant(uptime_ + drifted(time)); }
  WallTime wall(Time time) const {
    constexpr std::chrono::sys_days first_day = std::chrono::January / 1 / 2025;
    return std::chrono::floor<std::chrono::milliseconds>(first_day + drifted(time) + jumped_);
  }
  /// True time in which this clock advances by at least `delay`.
  Duration true_delay(Duration delay) const {
    if (delay <= Duration::zero()) return {};
    delay = std::min(delay, forever);
    constexpr Duration rounding_margin = 4ns;
    return drift_ == 0 ? delay : delay - scale(delay, drift_ / (1 + drift_)) + rounding_margin;
  }

  void jump(Duration by) { jumped_ += by; }

 private:
  static Duration scale(Duration duration, double factor) {
    return Duration(static_cast<std::int64_t>(static_cast<double>(duration.count()) * factor));
  }
  Duration drifted(Time time) const { return time + scale(time, drift_); }

  double drift_;
  Duration uptime_;
  Duration jumped_{};
};

/// What the guests of a SharedHost queue for.
struct HostHardware {
  RunQueue cores;
  DriveQueues drive;
};

/// What the processes of one machine share.
struct Hardware {
  /// `shared` is null unless the machine is a guest.
  Hardware(Fabric& network, const std::string& name, const MachineProfile& profile,
           HostHardware* shared, Random stream)
      : scheduler(network.scheduler()),
        fabric(network),
        random(stream),
        host(network.add_host(name, profile.rack)),
        processor{profile.prices, std::vector<Time>(profile.cores),
                  shared != nullptr ? &shared->cores : nullptr},
        clock(profile.clock_drift, random.stream("clock").between(1h, 24h)),
        volume(scheduler, profile.disk, shared != nullptr ? &shared->drive : nullptr,
               random.stream("disk")) {}

  Scheduler& scheduler;
  Fabric& fabric;
  Random random;
  Host& host;
  Processor processor;
  MachineClock clock;
  Volume volume;
  Perturbations perturbations;
};

}  // namespace faultline::sim
