#include "sim/scheduler/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "sim/failure.hpp"

namespace faultline::sim {
namespace {

constexpr std::uint32_t longest_chain = 1'000'000;

}  // namespace

Time Scheduler::next_time() {
  if (std::exchange(root_is_spent_, false)) close_hole(0);
  return heap_.empty() ? forever : heap_.front().time;
}

bool Scheduler::step(Time limit) {
  if (next_time() > limit || heap_.empty()) {
    now_ = std::max(now_, limit);
    return false;
  }
  Wakeup& wakeup = *heap_.front().wakeup;
  now_ = heap_.front().time;
  wakeup.slot_ = Wakeup::no_slot;
  root_is_spent_ = true;
  ++events_;
  chain_ = 0;
  trace_.add(now_.count());
  process_ = nullptr;
  wakeup.action_();
  if (watcher_) [[unlikely]] {
    watcher_({events_, now_, process_ ? *process_ : std::string_view(), trace_.hash()});
  }
  return true;
}

void Scheduler::continue_chain(std::uint32_t length, const std::string& process) {
  chain_ = length;
  if (length < longest_chain) return;
  throw RunFailure(RunFailure::Kind::livelock, process,
                   "a million callbacks in a row each set off the next without waiting");
}

void Scheduler::arm(Wakeup& wakeup, Time time) {
  time = std::max(time, now_);
  if (wakeup.armed()) {
    if (heap_[wakeup.slot_].time == time) return;
  } else if (std::exchange(root_is_spent_, false)) {
    wakeup.slot_ = 0;
  } else {
    wakeup.slot_ = heap_.size();
    heap_.emplace_back();
  }
  settle(wakeup.slot_, {time, sequence_++, &wakeup});
}

void Scheduler::disarm(Wakeup& wakeup) { close_hole(std::exchange(wakeup.slot_, Wakeup::no_slot)); }

void Scheduler::close_hole(std::size_t hole) {
  const Entry last = heap_.back();
  heap_.pop_back();
  if (hole < heap_.size()) settle(hole, last);
}

/// Moves the hole up or down to where `entry` belongs, and fills it.
void Scheduler::settle(std::size_t hole, Entry entry) {
  while (hole > 0 && entry.before(heap_[(hole - 1) / 2])) {
    const std::size_t parent = (hole - 1) / 2;
    place(std::exchange(hole, parent), heap_[parent]);
  }
  for (std::size_t child = 2 * hole + 1; child < heap_.size(); child = 2 * hole + 1) {
    if (child + 1 < heap_.size()) child += heap_[child + 1].before(heap_[child]) ? 1 : 0;
    if (entry.before(heap_[child])) break;
    place(std::exchange(hole, child), heap_[child]);
  }
  place(hole, entry);
}

void Scheduler::place(std::size_t slot, const Entry& entry) {
  heap_[slot] = entry;
  entry.wakeup->slot_ = slot;
}

}  // namespace faultline::sim
