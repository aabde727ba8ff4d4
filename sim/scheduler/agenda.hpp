#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/callback.hpp"
#include "sim/scheduler/scheduler.hpp"

namespace faultline::sim {

/// Callbacks in order of time, and those of one time in the order they were added.
class Agenda {
 public:
  struct Item {
    Time time;
    std::uint64_t sequence;
    /// See Scheduler::chain_after.
    std::uint32_t chain;
    Callback<> callback;
  };

  static constexpr Time never = Time::max();

  Handle add(Time time, std::uint32_t chain, Callback<> callback);
  /// When the first callback that is not cancelled falls due, or `never`.
  Time next_time();
  /// Removes the item that next_time() spoke of.
  Item take_next();
  void clear();
  /// Counts the cancelled items that are not purged yet.
  std::size_t size() const { return heap_.size() + (first_ ? 1 : 0); }

 private:
  void push(Item item);
  void purge();

  /// Due before all in the heap. Most callbacks are due at once, and never have to enter it.
  std::optional<Item> first_;
  std::vector<Item> heap_;
  std::uint64_t sequence_ = 0;
  std::size_t purge_at_ = 0;
};

/// An agenda that runs outside any process: for the harness, and for devices.
class TimerQueue {
 public:
  /// `owner` is named if the timers livelock.
  TimerQueue(Scheduler& scheduler, std::string owner)
      : scheduler_(scheduler), owner_(std::move(owner)), wakeup_(scheduler, [this] { fire(); }) {}

  Handle at(Time time, Callback<> callback);
  void clear() { agenda_.clear(); }

 private:
  void fire();
  void rearm();

  Scheduler& scheduler_;
  std::string owner_;
  Agenda agenda_;
  Wakeup wakeup_;
};

}  // namespace faultline::sim
