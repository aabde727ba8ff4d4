#include "scenarios/cluster/simulated/supervisor.hpp"

#include <gmock/gmock.h>

namespace faultline::scenario {
namespace {

/// Fails at once if it cannot write, and takes ten seconds to stop.
class DiskUser final : public Service {
 public:
  explicit DiskUser(Runtime& runtime) : runtime_(runtime) {
    if (!runtime.disk().open("file", OpenMode::replace)) runtime.exit(ExitStatus::failed, "disk");
  }
  void stop() override {
    stopping_ = runtime_.clock().after(10s, [this] { runtime_.exit(ExitStatus::clean, "done"); });
  }

 private:
  Runtime& runtime_;
  Handle stopping_;
};

struct SupervisorTest : testing::Test {
  SupervisorTest() {
    supervisor.start();
    simulation.run_for(1s);
    story.clear();
  }

  void note(std::string_view what) {
    story += fmt::format("{} at {}; ", what, to_millis(simulation.now()));
  }
  void heal_after(Duration wait, sim::Fault& fault) {
    simulation.run_for(wait);
    fault.heal();
  }
  std::string whole_story() {
    simulation.run_for(1min);
    return story;
  }

  sim::Simulation simulation;
  sim::Machine& machine = simulation.add_machine("host");
  std::string story;
  Supervisor supervisor{simulation,
                        machine,
                        "service",
                        {.factory =
                             [this](Runtime& runtime) {
                               note("up");
                               return std::make_unique<DiskUser>(runtime);
                             },
                         .on_exit = [this](const sim::Exit&) { note("down"); }}};
};

TEST_F(SupervisorTest, AProcessReturnsWhenTheLastOfItsFaultsHeals) {
  sim::Fault pause = supervisor.pause();
  sim::Fault kill = supervisor.kill();
  sim::Fault power_loss = supervisor.lose_power();
  heal_after(1s, kill);
  heal_after(1s, power_loss);
  heal_after(1s, pause);
  EXPECT_EQ(whole_story(), "down at 1000; up at 4000; ");
}

TEST_F(SupervisorTest, AStopThatOverrunsItsFaultRestartsAfterTheExit) {
  sim::Fault stop = supervisor.stop();
  heal_after(2s, stop);
  EXPECT_FALSE(supervisor.up());
  EXPECT_EQ(whole_story(), "down at 11000; up at 11000; ");
}

TEST_F(SupervisorTest, APausedProcessStopsOnlyOnceEveryPauseIsOver) {
  sim::Fault first = supervisor.pause();
  sim::Fault second = supervisor.pause();
  const sim::Fault stop = supervisor.stop();
  heal_after(1s, first);
  heal_after(1s, second);
  EXPECT_EQ(whole_story(), "down at 13000; ");
}

TEST_F(SupervisorTest, AProcessThatFailsOnItsDiskWaitsForTheDiskToHeal) {
  sim::Fault broken = supervisor.endure(machine.break_disk());
  supervisor.kill().heal();
  heal_after(30s, broken);
  EXPECT_EQ(whole_story(), "down at 1000; up at 1000; down at 1000; up at 31000; ");
}

TEST_F(SupervisorTest, AProcessThatFailsOfItselfIsRestartedAfterAPause) {
  supervisor.process().runtime().exit(ExitStatus::failed, "fenced");
  EXPECT_EQ(whole_story(), "down at 1000; up at 6000; ");
}

TEST_F(SupervisorTest, AKillThatWaitsForADiskCallLandsEvenIfNoneComes) {
  supervisor.kill_at_disk_call(1).heal();
  EXPECT_EQ(whole_story(), "down at 1100; up at 1100; ");
}

}  // namespace
}  // namespace faultline::scenario
