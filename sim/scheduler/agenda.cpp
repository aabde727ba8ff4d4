#include "sim/scheduler/agenda.hpp"

#include <algorithm>

namespace faultline::sim {
namespace {

constexpr auto due_later = [](const Agenda::Item& a, const Agenda::Item& b) {
  return a.time != b.time ? a.time > b.time : a.sequence > b.sequence;
};

}  // namespace

Handle Agenda::add(Time time, std::uint32_t chain, Callback<> callback) {
  Handle handle = callback.handle();
  Item item{time, sequence_++, chain, std::move(callback)};
  if (first_ && time < first_->time) push(take_next());
  if (!first_ && (heap_.empty() || time < heap_.front().time)) {
    first_.emplace(std::move(item));
  } else {
    push(std::move(item));
  }
  return handle;
}

void Agenda::push(Item item) {
  if (heap_.size() >= purge_at_) purge();
  heap_.push_back(std::move(item));
  std::push_heap(heap_.begin(), heap_.end(), due_later);
}

Time Agenda::next_time() {
  if (first_ && first_->callback.pending()) return first_->time;
  first_.reset();
  while (!heap_.empty() && !heap_.front().callback.pending()) take_next();
  return heap_.empty() ? never : heap_.front().time;
}

Agenda::Item Agenda::take_next() {
  if (first_) return *std::exchange(first_, std::nullopt);
  std::pop_heap(heap_.begin(), heap_.end(), due_later);
  Item item = std::move(heap_.back());
  heap_.pop_back();
  return item;
}

void Agenda::clear() {
  // What the callbacks captured may come back here as it is destroyed.
  std::exchange(first_, std::nullopt);
  std::exchange(heap_, {});
}

/// Waiting until the heap has doubled keeps the cost constant for each item.
void Agenda::purge() {
  std::erase_if(heap_, [](const Item& item) { return !item.callback.pending(); });
  std::make_heap(heap_.begin(), heap_.end(), due_later);
  purge_at_ = 2 * heap_.size() + 16;
}

Handle TimerQueue::at(Time time, Callback<> callback) {
  const std::uint32_t chain = scheduler_.chain_after(time - scheduler_.now());
  Handle handle = agenda_.add(time, chain, std::move(callback));
  rearm();
  return handle;
}

void TimerQueue::fire() {
  if (agenda_.next_time() > scheduler_.now()) return rearm();
  Agenda::Item item = agenda_.take_next();
  rearm();
  scheduler_.continue_chain(item.chain, owner_);
  item.callback();
}

void TimerQueue::rearm() {
  if (const Time next = agenda_.next_time(); next != Agenda::never) wakeup_.arm(next);
}

}  // namespace faultline::sim
