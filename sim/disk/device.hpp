#pragma once

#include <algorithm>

#include "sim/profiles.hpp"
#include "sim/scheduler/scheduler.hpp"

namespace faultline::sim {

/// What a drive has been given to do.
struct DriveQueues {
  Time transfers_end = Time::min();
  Time flush_starts = Time::min();
  Time flush_ends = Time::min();
  /// How long it has had something under way, by `busy_until`.
  Duration busy{};
  Time busy_until{};

  void occupy(Time from, Time to) {
    busy += std::max(to, busy_until) - std::max(from, busy_until);
    busy_until = std::max(to, busy_until);
  }
};

/// A drive as one machine uses it. Each call books an operation that is issued at `at`, and says
/// when it will be done.
class Device {
 public:
  /// With `shared` it is the host's drive, at which other machines queue too.
  Device(const DiskProfile& profile, DriveQueues* shared)
      : profile_(profile), queues_(shared != nullptr ? *shared : own_queues_) {}
  Device(const Device&) = delete;

  Time read(Time at, std::uint64_t bytes) { return transfer(at, bytes) + added_latency; }

  /// Writes, then flushes the drive's own cache. One flush runs at a time and serves all who were
  /// waiting for it, as a journal commit does. So writes are done in the order they were booked.
  Time write_durably(Time at, std::uint64_t bytes) {
    const Time written = transfer(at, bytes);
    if (written > queues_.flush_starts) {
      queues_.flush_starts = std::max(written, queues_.flush_ends);
      queues_.flush_ends = queues_.flush_starts + profile_.sync_latency + added_latency;
      queues_.occupy(queues_.flush_starts, queues_.flush_ends);
    }
    return queues_.flush_ends;
  }

  /// How long the drive takes over `bytes` more of a long write.
  Duration pace(std::uint64_t bytes) const {
    return transfer_time(bytes, profile_.bandwidth) + added_latency;
  }

  Duration busy_by(Time now) const {
    return queues_.busy - (std::max(queues_.busy_until, now) - now);
  }

  /// The machine has lost power, which a shared drive outlasts.
  void drop_queues(Time now) { own_queues_ = {.busy = busy_by(now), .busy_until = now}; }

  /// What slow-disk faults add to each operation.
  Duration added_latency{};

 private:
  Time transfer(Time at, std::uint64_t bytes) {
    const Time start = std::max(queues_.transfers_end, at);
    queues_.transfers_end = start;
    if (bytes == 0) return start;
    queues_.transfers_end += profile_.seek_latency + transfer_time(bytes, profile_.bandwidth);
    queues_.occupy(start, queues_.transfers_end);
    return queues_.transfers_end;
  }

  DiskProfile profile_;
  DriveQueues own_queues_;
  DriveQueues& queues_;
};

}  // namespace faultline::sim
