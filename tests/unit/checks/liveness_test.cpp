#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

/// Lets `settle` run out. Gives the one violation as "cause: message", or "" for a drained run.
std::string after_settling(ScriptedRun& run) {
  run.now = run.scenario.duration + run.scenario.settle;
  const bool drained = run.judge.drained();
  const std::vector<std::string> violations = run.violations();
  EXPECT_EQ(violations.size(), drained ? 0U : 1U);
  if (violations.empty()) return "";
  EXPECT_EQ(run.first().check, CheckName::liveness);
  return fmt::format("{}: {}", name(run.first().cause), run.first().message);
}

class LivenessOfOnePartition : public testing::Test {
 protected:
  LivenessOfOnePartition() { run.produce(); }

  /// The broker is killed for ever, and the offsets topic carries on without it.
  void lose(int broker) {
    run.crash(FaultKind::kill, broker, forever);
    std::erase(survivors, broker);
    run.offsets.elect(survivors.front(), survivors);
  }

  ScriptedRun run;
  std::vector<int> survivors{1, 2, 3};
};

TEST_F(LivenessOfOnePartition, APartitionHasToBeLed) {
  run.orders.store(-1, {});
  EXPECT_EQ(after_settling(run), "bug: orders-0 has no leader");
  EXPECT_THAT(run.result.warnings, ElementsAre(HasSubstr("orders-0 ended offline")));
}

TEST_F(LivenessOfOnePartition, ALeaderThatRestartedHasToTakeTheLeadAgain) {
  run.crash(FaultKind::kill, 1);
  run.restart(1, 1);
  EXPECT_EQ(after_settling(run), "bug: broker-1 is the leader of orders-0 but does not serve it");
}

TEST_F(LivenessOfOnePartition, EveryReplicaThatIsBackHasToRejoin) {
  run.orders.store(1, {1, 2});
  EXPECT_EQ(after_settling(run), "bug: broker-3 has not rejoined the ISR of orders-0");
}

TEST_F(LivenessOfOnePartition, AReplicaThatIsStillCopyingNeedsALongerSettle) {
  run.orders.store(1, {1, 2});
  run.produce();
  run.now = run.scenario.duration + run.scenario.settle;
  run.orders.fetch(3);
  EXPECT_THAT(after_settling(run), testing::StartsWith("settings"));
}

TEST_F(LivenessOfOnePartition, TheWatermarkHasToMoveThoughAFollowerStaysPaused) {
  run.fault(FaultKind::pause, "broker-3", forever);
  run.produce_unreplicated();
  run.orders.store(1, {1, 2});
  EXPECT_EQ(after_settling(run),
            "bug: the high watermark of orders-0 is stuck at 1, and its log ends at 2");
}

TEST_F(LivenessOfOnePartition, APartitionMayStayUnderItsMinimumIsrWhenReplicasAreGone) {
  lose(2);
  lose(3);
  run.orders.store(1, {1});
  run.produce_unreplicated();
  EXPECT_EQ(after_settling(run), "");
}

TEST_F(LivenessOfOnePartition, APartitionMayWaitForEverForTheReplicasThatHoldItsRecords) {
  lose(1);
  lose(2);
  run.orders.store(-1, {}, {1, 2});
  EXPECT_EQ(after_settling(run), "");
}

TEST_F(LivenessOfOnePartition, AnEligibleReplicaHasToTakeOverFromOneThatIsGone) {
  lose(1);
  run.orders.store(-1, {}, {1, 2});
  EXPECT_EQ(after_settling(run), "bug: orders-0 has no leader");
}

TEST_F(LivenessOfOnePartition, NothingCanBeRepairedWithoutAZooKeeperQuorum) {
  run.orders.store(1, {1, 2});
  run.fault(FaultKind::kill, "zookeeper-1", forever);
  EXPECT_FALSE(run.judge.drained());
  run.fault(FaultKind::pause, "zookeeper-2", forever);
  EXPECT_EQ(after_settling(run), "");
}

TEST_F(LivenessOfOnePartition, ALeaderThatIsHamperedForEverMayKeepItsFollowersOut) {
  run.fault(FaultKind::slow_network, "broker-1", forever);
  run.orders.store(1, {1});
  EXPECT_EQ(after_settling(run), "");
}

TEST_F(LivenessOfOnePartition, AServerHasToRunUnlessAFaultKeepsItDown) {
  run.judge.node_exited("broker-2", NodeExit::failed, "cannot register");
  EXPECT_EQ(after_settling(run),
            "bug: broker-2 is not running, though no fault keeps it down: cannot register");
}

TEST_F(LivenessOfOnePartition, ADiskThatIsTooSmallIsASetting) {
  const auto full = std::make_error_code(std::errc::no_space_on_device);
  run.judge.node_exited("broker-2", NodeExit::failed, "cannot append: " + full.message());
  EXPECT_THAT(after_settling(run), testing::StartsWith("settings"));
}

TEST_F(LivenessOfOnePartition, EverySendGetsAnAnswer) {
  run.send();
  EXPECT_EQ(after_settling(run), "bug: app-1.1 still waits for the answer to 1 send");
}

TEST_F(LivenessOfOnePartition, AProducerThatIsPausedForEverGetsNoAnswers) {
  run.send();
  run.fault(FaultKind::pause, "app-1", forever);
  EXPECT_EQ(after_settling(run), "");
}

TEST(LivenessOfTopics, EveryPartitionHasToExist) {
  ScriptedRun run({"partitions=2"});
  run.produce();
  EXPECT_EQ(after_settling(run), "bug: orders-1 was never created");
}

TEST(LivenessOfTopics, ASettleThatIsShorterThanTheTimeOutsIsASetting) {
  ScriptedRun run({"settle=5s"});
  run.produce();
  run.orders.store(1, {1, 2});
  EXPECT_THAT(after_settling(run), testing::StartsWith("settings"));
  EXPECT_THAT(run.first().advice, HasSubstr("--set settle=2m"));
}

TEST(LivenessOfGroups, TheOthersHaveToTakeOverFromAMemberThatIsGone) {
  for (const int gone : {1, 2}) {
    ScriptedRun run({with_group});
    run.produce(3);
    run.read(run.start_reading(), 0, 1);
    for (int member = 1; member <= gone; ++member) {
      run.fault(FaultKind::pause, fmt::format("billing-{}", member), forever);
    }
    EXPECT_EQ(after_settling(run),
              gone == 2
                  ? ""
                  : "bug: group \"billing\" is at offset 1 of orders-0, short of the end at 3");
  }
}

TEST(LivenessOfGroups, APartitionNeedsAnOwnerEvenIfNothingIsLeftToRead) {
  const auto after = [](auto mishap) {
    ScriptedRun run({with_group});
    run.produce();
    const ConsumerLife member = run.start_reading();
    run.read(member, 0, 1);
    mishap(run, member);
    return after_settling(run);
  };
  const auto stall = [](ScriptedRun& run, ConsumerLife) {
    run.fault(FaultKind::stall, "billing-1", forever);
  };
  const std::string ownerless = "bug: group \"billing\" has no working member that owns orders-0";
  EXPECT_EQ(after(stall), ownerless);
  EXPECT_EQ(after([](ScriptedRun& run, ConsumerLife member) {
              run.history.released(member, {&run.orders.name, 1});
            }),
            ownerless);
  EXPECT_EQ(after([&](ScriptedRun& run, ConsumerLife member) {
              stall(run, member);
              run.join("billing-2.1", 2);
            }),
            "");
}

TEST(LivenessOfGroups, SettingsCanKeepAGroupFromDraining) {
  for (const auto& [setting, advice] :
       {std::pair{"groups.billing.process_time=1s", "--set max.poll.records=150"},
        std::pair{"auto.offset.reset=none", "--set auto.offset.reset=earliest"}}) {
    ScriptedRun run({with_group, setting});
    run.produce();
    EXPECT_THAT(after_settling(run), testing::StartsWith("settings"));
    EXPECT_THAT(run.first().advice, HasSubstr(advice));
  }
}

TEST(LivenessOfGroups, AGroupThatIsStillReadingIsSlowRatherThanStuck) {
  ScriptedRun run({with_group});
  run.produce(2);
  run.now = run.scenario.duration + run.scenario.settle;
  run.read(run.start_reading(), 0, 1);
  EXPECT_THAT(after_settling(run), testing::StartsWith("settings"));
}

}  // namespace
}  // namespace faultline::scenario
