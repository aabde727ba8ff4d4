#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>

#include "core/runtime/random.hpp"
#include "sim/scheduler/agenda.hpp"

namespace faultline::sim {
namespace {

/// What is due, by name, as the plainest structure would order it.
class DueList {
 public:
  void set(std::size_t name, Time time) { due_[name] = {time, sequence_++}; }
  void cancel(std::size_t name) { due_.erase(name); }
  bool is_due_at(std::size_t name, Time time) const {
    return due_.contains(name) && due_.at(name).first == time;
  }
  bool empty() const { return due_.empty(); }

  std::pair<std::size_t, Time> take_first() {
    const auto [name, place] =
        *std::ranges::min_element(due_, {}, [](const auto& entry) { return entry.second; });
    due_.erase(name);
    return {name, place.first};
  }

 private:
  std::map<std::size_t, std::pair<Time, int>> due_;
  int sequence_ = 0;
};

constexpr std::size_t timer_names = 40;

TEST(Scheduler, FiresInOrderWhateverItsEventsArmAndDisarm) {
  Random random(1);
  Scheduler scheduler;
  DueList expected;
  std::deque<Wakeup> wakeups;
  const auto arm = [&](std::size_t name) {
    const Time time = scheduler.now() + Duration(random.below(8));
    if (!expected.is_due_at(name, time)) expected.set(name, time);
    wakeups[name].arm(time);
  };
  for (std::size_t name = 0; name < timer_names; ++name) {
    wakeups.emplace_back(scheduler, [&, name] {
      ASSERT_EQ(expected.take_first(), std::pair(name, scheduler.now()));
      for (auto left = random.below(5); left > 0; --left) {
        const std::size_t other = random.below(timer_names);
        if (random.chance(0.1)) scheduler.next_time();
        if (random.chance(0.8)) {
          arm(other);
        } else {
          wakeups[other].disarm();
          expected.cancel(other);
        }
      }
    });
  }
  while (scheduler.events() < 20'000 && !HasFailure()) {
    if (expected.empty()) arm(0);
    ASSERT_TRUE(scheduler.step(forever));
  }
}

TEST(Agenda, GivesWhatIsNotCancelledInOrder) {
  Random random(1);
  Agenda agenda;
  DueList expected;
  std::map<std::size_t, Handle> handles;
  std::size_t called = 0;
  for (int turn = 0; turn < 20'000; ++turn) {
    const std::size_t name = random.below(timer_names);
    const Time time(random.below(8));
    handles[name] = agenda.add(time, 0, [&called, name] { called = name; });
    expected.set(name, time);
    while (random.chance(0.45) && !expected.empty()) {
      const Time next = agenda.next_time();
      agenda.take_next().callback();
      ASSERT_EQ(expected.take_first(), std::pair(called, next));
    }
  }
}

}  // namespace
}  // namespace faultline::sim
