#pragma once

#include <deque>
#include <vector>

#include "core/runtime/clock.hpp"

namespace faultline::host {

/// The system's clocks, and the callbacks that wait for them.
class SystemClock final : public Clock {
 public:
  Instant now() const override { return std::chrono::steady_clock::now(); }
  WallTime wall_time() const override;
  Handle after(Duration delay, Callback<> callback) override;

  /// When the first callback falls due, or `latest` if that is sooner.
  Instant next_deadline(Instant latest);
  /// Moves those that are due to the end of `ready`, in the order in which they have to run.
  void take_due(std::deque<Callback<>>& ready);

 private:
  struct Entry {
    Instant deadline;
    std::uint64_t sequence;
    Callback<> callback;
  };

  static bool later(const Entry& a, const Entry& b);
  Callback<> pop();
  void sweep();

  /// Cancelling leaves an entry where it is, to be dropped at the top or by the next sweep.
  std::vector<Entry> heap_;
  std::size_t sweep_at_ = 0;
  std::uint64_t entries_made_ = 0;
};

}  // namespace faultline::host
