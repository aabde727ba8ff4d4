#include "core/host/system_clock.hpp"

#include <algorithm>
#include <tuple>

namespace faultline::host {

WallTime SystemClock::wall_time() const {
  return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
}

Handle SystemClock::after(Duration delay, Callback<> callback) {
  if (heap_.size() >= sweep_at_) sweep();
  Handle handle = callback.handle();
  const Instant deadline = now() + std::clamp(delay, Duration::zero(), forever);
  heap_.push_back({deadline, entries_made_++, std::move(callback)});
  std::push_heap(heap_.begin(), heap_.end(), later);
  return handle;
}

Instant SystemClock::next_deadline(Instant latest) {
  while (!heap_.empty() && !heap_.front().callback.pending()) pop();
  return heap_.empty() ? latest : std::min(latest, heap_.front().deadline);
}

void SystemClock::take_due(std::deque<Callback<>>& ready) {
  const Instant time = now();
  while (!heap_.empty() && heap_.front().deadline <= time) ready.push_back(pop());
}

bool SystemClock::later(const Entry& a, const Entry& b) {
  return std::tie(a.deadline, a.sequence) > std::tie(b.deadline, b.sequence);
}

Callback<> SystemClock::pop() {
  std::pop_heap(heap_.begin(), heap_.end(), later);
  Callback<> first = std::move(heap_.back().callback);
  heap_.pop_back();
  return first;
}

/// Comes each time the heap has doubled, so it costs a constant for each entry.
void SystemClock::sweep() {
  std::erase_if(heap_, [](const Entry& entry) { return !entry.callback.pending(); });
  std::make_heap(heap_.begin(), heap_.end(), later);
  sweep_at_ = 2 * heap_.size() + 256;
}

}  // namespace faultline::host
