#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "sim/costs.hpp"

/// The hardware that a simulation runs on. Bandwidths are in bytes a second.
namespace faultline::sim {

struct NetworkProfile {
  /// One way, within a rack and between two.
  Duration latency = 250us;
  Duration cross_rack_latency = 500us;
  /// Each segment takes up to this much longer.
  Duration jitter = 50us;
  /// Of each machine, in each direction.
  std::uint64_t bandwidth = 1'250'000'000;
  /// The size of a socket's send buffer, and of its receive buffer.
  std::size_t socket_buffer = 1 << 20;
  /// From one rack to another or to itself, in place of the two latencies above.
  std::map<std::pair<std::string, std::string>, Duration> rack_latencies;

  Duration latency_between(const std::string& from, const std::string& to) const {
    const auto own = rack_latencies.find({from, to});
    if (own != rack_latencies.end()) return own->second;
    return from == to ? latency : cross_rack_latency;
  }
};

/// The defaults are those of a SATA SSD.
struct DiskProfile {
  Duration sync_latency = 1ms;
  Duration seek_latency = 100us;
  std::uint64_t bandwidth = 500'000'000;
  std::uint64_t capacity = 1'000'000'000'000;
  /// Write-back starts when a tenth of the page cache is dirty, and appends slow down at a fifth.
  std::uint64_t cache_size = std::uint64_t{4} << 30;
};

struct MachineProfile {
  std::string rack;
  DiskProfile disk;
  int cores = 4;
  /// How much faster than true time its clocks run: 1e-6 is one part in a million.
  double clock_drift = 0;
  Prices prices = round_prices;
};

/// One host whose guests the machines are, as processes on a laptop. They queue for its cores and
/// its drive, and still fail one by one.
struct SharedHost {
  int cores = 1;
  /// How long a thread keeps its core while others wait for one.
  Duration time_slice = 1ms;
  /// How long an idle core takes to start on a thread.
  Duration wake_up{};
  /// For all the guests' files.
  std::uint64_t cache_size = std::uint64_t{4} << 30;
};

constexpr Duration transfer_time(std::uint64_t bytes, std::uint64_t bandwidth) {
  const double nanoseconds = static_cast<double>(bytes) * 1e9 / static_cast<double>(bandwidth);
  return Duration(static_cast<std::int64_t>(nanoseconds));
}

}  // namespace faultline::sim
