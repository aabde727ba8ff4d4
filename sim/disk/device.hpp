#pragma once

#include <algorithm>

#include "sim/profiles.hpp"
#include "sim/scheduler/scheduler.hpp"

namespace faultline::sim {

/// The queues of a drive. Each call books an operation that is issued at `at`, and says when it
/// will be done.
class Device {
 public:
  explicit Device(const DiskProfile& profile) : profile_(profile) {}

  Time read(Time at, std::uint64_t bytes) { return transfer(at, bytes) + added_latency; }

  /// Writes, then flushes the drive's own cache. One flush runs at a time and serves all who were
  /// waiting for it, as a journal commit does. So writes are done in the order they were booked.
  Time write_durably(Time at, std::uint64_t bytes) {
    const Time written = transfer(at, bytes);
    if (written > flush_starts_) {
      flush_starts_ = std::max(written, flush_ends_);
      flush_ends_ = flush_starts_ + profile_.sync_latency + added_latency;
    }
    return flush_ends_;
  }

  /// How long the drive takes over `bytes` more of a long write.
  Duration pace(std::uint64_t bytes) const {
    return transfer_time(bytes, profile_.bandwidth) + added_latency;
  }

  void drop_queues() { busy_until_ = flush_starts_ = flush_ends_ = Time::min(); }

  /// What slow-disk faults add to each operation.
  Duration added_latency{};

 private:
  Time transfer(Time at, std::uint64_t bytes) {
    busy_until_ = std::max(busy_until_, at);
    if (bytes > 0) busy_until_ += profile_.seek_latency + transfer_time(bytes, profile_.bandwidth);
    return busy_until_;
  }

  DiskProfile profile_;
  Time busy_until_ = Time::min();
  Time flush_starts_ = Time::min();
  Time flush_ends_ = Time::min();
};

}  // namespace faultline::sim
