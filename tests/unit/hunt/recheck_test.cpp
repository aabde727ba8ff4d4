#include "chaos/hunt/recheck.hpp"

#include <gtest/gtest.h>

#include "sim/simulation.hpp"

namespace faultline::chaos {
namespace {

/// Wakes once a second, and on its third waking appends to a file what `note` gives.
class Diarist final : public Service {
 public:
  Diarist(Runtime& runtime, std::function<std::string()> note)
      : runtime_(runtime), note_(std::move(note)) {
    sleep();
  }
  void stop() override {}

 private:
  void sleep() {
    timer_ = runtime_.clock().after(1s, [this] {
      if (++wakings_ == 3) write();
      sleep();
    });
  }

  void write() {
    const auto file = runtime_.disk().open("diary", OpenMode::create);
    EXPECT_FALSE((*file)->append(Bytes::copy_of(note_())));
  }

  Runtime& runtime_;
  std::function<std::string()> note_;
  Handle timer_;
  int wakings_ = 0;
};

std::optional<std::string> difference_in_diaries(const std::function<std::string()>& note) {
  return first_difference([&](const sim::StepWatcher& watcher) {
    sim::Simulation simulation;
    simulation.watch(watcher);
    const auto build = [&](Runtime& runtime) { return std::make_unique<Diarist>(runtime, note); };
    simulation.add_machine("desk").add_process("diarist", {.factory = build}).start();
    simulation.run_for(10s);
    return scenario::RunResult{.trace_hash = simulation.trace_hash()};
  });
}

TEST(Recheck, FindsNothingBetweenRunsThatRepeat) {
  EXPECT_EQ(difference_in_diaries([] { return "dear diary"; }), std::nullopt);
}

TEST(Recheck, NamesTheEventInWhichAProcessReadsTheRealClock) {
  const auto real_time = [] {
    return std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
  };
  EXPECT_EQ(difference_in_diaries(real_time),
            "two runs first differ in event 3, at 3.000000000s on diarist");
}

TEST(Recheck, NoticesAJudgeThatChangesItsMind) {
  std::int64_t lost = 0;
  const auto run = [&](const sim::StepWatcher& /*watcher*/) {
    return scenario::RunResult{.totals = {.records = {.lost = lost++}}};
  };
  EXPECT_EQ(first_difference(run), "two runs have the same events, but were judged differently");
}

}  // namespace
}  // namespace faultline::chaos
