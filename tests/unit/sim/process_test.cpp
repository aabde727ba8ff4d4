#include <gmock/gmock.h>

#include "core/runtime/scope.hpp"
#include "sim/scheduler/agenda.hpp"
#include "tests/support/simulated_node.hpp"
#include "tests/support/test_socket.hpp"

namespace faultline::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Story = std::vector<std::string>;

/// Takes a second to stop, and tries to leave a file behind when it is destroyed.
class SlowStopper final : public Service {
 public:
  explicit SlowStopper(Runtime& runtime) : runtime_(runtime) {
    runtime_.log(LogLevel::debug, "starting");
    runtime_.log(LogLevel::info, "started");
  }
  ~SlowStopper() override { EXPECT_FALSE(runtime_.disk().open("farewell", OpenMode::create)); }

  void stop() override {
    stopping_ = runtime_.clock().after(1s, [this] { runtime_.exit(ExitStatus::clean, "bye"); });
  }

 private:
  Runtime& runtime_;
  Handle stopping_;
};

std::optional<RunFailure> failure_of(SimulatedNode& node) {
  try {
    node.run_for(1h);
  } catch (const RunFailure& failure) {
    return failure;
  }
  return std::nullopt;
}

TEST(SimulatedProcess, StopsCleanlyAndCanBeRestartedOnExit) {
  Simulation simulation;
  Story story;
  Process* process = nullptr;
  const auto restart = [&](const Exit& exit) {
    story.push_back(fmt::format("{} at {}", exit.reason, to_millis(simulation.now())));
    process->start();
  };
  process = &simulation.add_machine("host").add_process(
      "service",
      {.factory = [](Runtime& runtime) { return std::make_unique<SlowStopper>(runtime); },
       .log = [&](LogLevel, std::string_view line) { story.emplace_back(line); },
       .on_exit = restart});
  process->start();
  process->stop();
  simulation.run_for(5s);
  EXPECT_THAT(story, ElementsAre("started", "bye at 1000", "started"));
}

TEST(SimulatedProcess, NothingRunsAfterAnExitOrAKill) {
  SimulatedNode node;
  node.runtime().clock().soon([] { ADD_FAILURE(); }).detach();
  node.kill_and_restart();
  EXPECT_EQ(node.last_exit->cause, Exit::Cause::killed);

  node.runtime().clock().soon([] { ADD_FAILURE(); }).detach();
  node.runtime().exit(ExitStatus::failed, "broken");
  node.run_for(1s);
  EXPECT_EQ(node.last_exit->cause, Exit::Cause::failed);
  EXPECT_FALSE(node.process().running());
}

TEST(SimulatedProcess, AKillCanLandBetweenTwoDiskCalls) {
  SimulatedNode node;
  node.process().kill_at_disk_call(2);
  node.execute([&] {
    EXPECT_FALSE(node.disk().make_directory("first"));
    EXPECT_FALSE(node.disk().make_directory("second"));
    ADD_FAILURE();
  });
  EXPECT_FALSE(node.process().running());
  EXPECT_THAT(node.machine().list_files("/"), ElementsAre("first"));
}

TEST(SimulatedProcess, APauseStopsBothLoopsButNotTheClock) {
  SimulatedNode node;
  const auto side = node.runtime().start_side_loop();
  std::vector<std::int64_t> waits;
  Scope scope;
  for (Clock* clock : {&node.runtime().clock(), &side->runtime().clock()}) {
    scope.keep(clock->after(1s, [&waits, clock, start = clock->now()] {
      waits.push_back(to_millis(clock->now() - start));
    }));
  }
  node.process().pause();
  node.run_for(5s);
  node.process().resume();
  node.run_for(5s);
  EXPECT_THAT(waits, ElementsAre(5000, 5000));
}

TEST(SimulatedProcess, ASideLoopTakesTasksInOrderUntilItIsStopped) {
  SimulatedNode node;
  const auto side = node.runtime().start_side_loop();
  Story story;
  side->post_to_side([&] { story.emplace_back("first"); });
  side->post_to_side([&] {
    side->post_to_main([&] {
      story.emplace_back("reply");
      side->post_to_side([] { ADD_FAILURE(); });
      side->stop();
    });
    side->post_to_main([] { ADD_FAILURE(); });
  });
  node.run_for(1s);
  EXPECT_THAT(story, ElementsAre("first", "reply"));
}

TEST(SimulatedCpu, ProcessesQueueForTheCoresOfTheirMachine) {
  const auto millis_for_two_busy_processes = [](int cores) {
    Simulation simulation;
    Machine& machine = simulation.add_machine("host", {.cores = cores});
    int left = 20;
    Scope scope;
    for (const char* name : {"one", "two"}) {
      Process& process = machine.add_process(name);
      process.start();
      Runtime& runtime = process.runtime();
      for (int i = 0; i < 10; ++i) {
        scope.keep(runtime.clock().soon([&] {
          runtime.charge(Work::partition, 1000);
          scope.keep(runtime.clock().soon([&] { --left; }));
        }));
      }
    }
    simulation.run_until([&] { return left == 0; });
    return to_millis(simulation.now());
  };
  EXPECT_EQ(millis_for_two_busy_processes(2), 10);
  EXPECT_EQ(millis_for_two_busy_processes(1), 20);
}

TEST(SimulatedClock, RunsTimersByTimeAndThenInTheOrderSet) {
  SimulatedNode node;
  Clock& clock = node.runtime().clock();
  std::string order;
  clock.after(2s, [&] { order += 'd'; }).detach();
  for (const char letter : {'a', 'b', 'c'}) {
    clock.after(1s, [&order, letter] { order += letter; }).detach();
  }
  clock.after(1s, [&] { order += 'X'; }).cancel();
  node.run_for(2s);
  EXPECT_EQ(order, "abcd");
}

TEST(SimulatedClock, DriftsWithoutFiringATimerEarly) {
  for (const double drift : {-1e-4, 1e-4}) {
    SimulatedNode node(1, {.clock_drift = drift});
    Clock& clock = node.runtime().clock();
    const Instant start = clock.now();
    const Handle timer = clock.after(1000s, [] {});
    node.run_until([&] { return !timer.pending(); }, 1h);
    EXPECT_GE(clock.now() - start, 1000s);
    EXPECT_NEAR(to_seconds(node.simulation().now()), 1000 - 1000 * drift, 0.001);
  }
}

TEST(SimulatedClock, AJumpMovesOnlyTheWallClock) {
  SimulatedNode node;
  const Clock& clock = node.runtime().clock();
  const Instant instant = clock.now();
  const WallTime wall_time = clock.wall_time();
  node.machine().jump_clock(-1h);
  EXPECT_EQ(clock.now(), instant);
  EXPECT_EQ(clock.wall_time(), wall_time - 1h);
}

TEST(Agenda, PurgesCancelledCallbacks) {
  Agenda agenda;
  const Handle first = agenda.add(1s, 0, [] {});
  for (int i = 0; i < 10'000; ++i) agenda.add(1h, 0, [] {}).cancel();
  EXPECT_LT(agenda.size(), 32U);
  EXPECT_EQ(agenda.next_time(), 1s);
}

TEST(Simulation, AnAssertionEndsTheRunAndNamesTheProcess) {
  SimulatedNode node;
  node.runtime().clock().after(3s, [] { FAULTLINE_ASSERT(false, "two leaders"); }).detach();
  const RunFailure failure = failure_of(node).value();
  EXPECT_EQ(failure.kind, RunFailure::Kind::assertion);
  EXPECT_THAT(failure.what(), HasSubstr("node: two leaders"));
  EXPECT_EQ(node.simulation().now(), 3s);
}

TEST(Simulation, ASpinIsALivelockEvenIfItsChargesMoveTimeOn) {
  SimulatedNode node;
  const auto side = node.runtime().start_side_loop();
  std::function<void()> ping = [&] {
    node.runtime().charge(Work::request);
    side->post_to_side([&] { side->post_to_main([&] { ping(); }); });
  };
  ping();
  EXPECT_EQ(failure_of(node).value().kind, RunFailure::Kind::livelock);
}

TEST(Simulation, TheTraceHashFollowsTheSeedAndTheBytes) {
  const auto hash_of = [](std::uint64_t seed, std::string_view text) {
    Simulation simulation(seed);
    SimulatedNode server(simulation, "server");
    SimulatedNode client(simulation, "client");
    const TestListener listener(server.runtime(), 80);
    TestSocket socket(client.runtime(), {"server", 80});
    socket.send(text);
    simulation.run_for(1s);
    return simulation.trace_hash();
  };
  EXPECT_EQ(hash_of(1, "ping"), hash_of(1, "ping"));
  EXPECT_NE(hash_of(1, "ping"), hash_of(2, "ping"));
  EXPECT_NE(hash_of(1, "ping"), hash_of(1, "pong"));
}

TEST(Simulation, ANodesRandomStreamDoesNotDependOnOtherNodes) {
  Simulation crowded;
  SimulatedNode neighbour(crowded, "neighbour");
  const std::uint64_t neighbours_draw = neighbour.runtime().random()();
  SimulatedNode node(crowded, "node");
  const std::uint64_t draw = node.runtime().random()();
  EXPECT_EQ(draw, SimulatedNode().runtime().random()());
  EXPECT_NE(draw, neighbours_draw);
}

}  // namespace
}  // namespace faultline::sim
