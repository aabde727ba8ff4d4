#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/runtime/time.hpp"
#include "sim/scheduler/trace.hpp"
#include "sim/step.hpp"

namespace faultline::sim {

/// True time since the simulation began.
using Time = Duration;

class Wakeup;

/// Fires wake-ups in order of time, and those of one time in the order they were armed.
class Scheduler {
 public:
  Time now() const { return now_; }
  std::uint64_t events() const { return events_; }
  Time next_time();
  Trace& trace() { return trace_; }

  /// `watcher`, which may be empty, hears of each event once it is over.
  void watch(StepWatcher watcher) { watcher_ = std::move(watcher); }
  /// Says whose handler the current event runs. The name outlives the event.
  void attribute_to(const std::string& process) { process_ = &process; }

  /// Fires the next wake-up. If there is none up to `limit`, moves there and returns false.
  bool step(Time limit);

  /// The length of the chain that a callback set by the current event would be in: a chain is
  /// callbacks that each set the next with no delay to speak of.
  std::uint32_t chain_after(Duration delay) const { return delay < 1us ? chain_ + 1 : 0; }
  /// Declares the current event to be the last of a chain. Throws RunFailure if that is so long
  /// that only a livelock explains it.
  void continue_chain(std::uint32_t length, const std::string& process);

 private:
  friend class Wakeup;

  struct Entry {
    Time time;
    std::uint64_t sequence;
    Wakeup* wakeup;

    bool before(const Entry& other) const {
      // Without a branch, which no processor could predict.
      return time.count() - std::int64_t{sequence < other.sequence} < other.time.count();
    }
  };

  void arm(Wakeup& wakeup, Time time);
  void disarm(Wakeup& wakeup);
  void close_hole(std::size_t hole);
  void settle(std::size_t hole, Entry entry);
  void place(std::size_t slot, const Entry& entry);

  /// A binary heap whose members know their slots, so that moving one leaves nothing stale behind.
  std::vector<Entry> heap_;
  /// The root has fired, and only keeps its place. Most events arm another that is due soon, and
  /// that one then takes the root without a trip to the bottom of the heap and back.
  bool root_is_spent_ = false;
  Time now_{};
  std::uint64_t sequence_ = 0;
  std::uint64_t events_ = 0;
  std::uint32_t chain_ = 0;
  Trace trace_;
  StepWatcher watcher_;
  const std::string* process_ = nullptr;
};

/// An event that its owner arms again and again, without allocating.
class Wakeup {
 public:
  Wakeup(Scheduler& scheduler, std::function<void()> action)
      : scheduler_(scheduler), action_(std::move(action)) {}
  Wakeup(const Wakeup&) = delete;
  ~Wakeup() { disarm(); }

  /// Replaces any time that was set. A time in the past means now.
  void arm(Time time) { scheduler_.arm(*this, time); }
  void disarm() {
    if (armed()) scheduler_.disarm(*this);
  }
  bool armed() const { return slot_ != no_slot; }

 private:
  friend class Scheduler;
  static constexpr std::size_t no_slot = SIZE_MAX;

  Scheduler& scheduler_;
  std::function<void()> action_;
  std::size_t slot_ = no_slot;
};

}  // namespace faultline::sim
