#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

/// The given brokers crash in these ways. Broker 1 then leads without the one committed record.
std::string cause_of_loss(ScriptedRun& run, const std::vector<FaultKind>& crashes) {
  run.produce();
  run.now += 1s;
  for (int broker = 1; const FaultKind kind : crashes) run.crash(kind, broker++);
  run.orders.store(-1, {});
  run.now += 1s;
  for (int broker = 1; broker <= std::ssize(crashes); ++broker) run.restart(broker, 0);
  run.orders.elect(1, {1});
  run.orders.repair();
  run.violations();
  return std::string(name(run.first().cause));
}

std::string cause_of_loss(const std::vector<std::string>& settings,
                          const std::vector<FaultKind>& crashes) {
  ScriptedRun run(settings);
  return cause_of_loss(run, crashes);
}

const std::string as_kafka_3 = "cluster.behaves_like=kafka-3";
const std::string as_kafka_4 = "cluster.behaves_like=kafka-4";
const std::string as_faultline = "cluster.behaves_like=faultline";
const std::string flush_always = "log.flush.interval.messages=1";

TEST(Contract, EveryBehaviourSurvivesKillsAndPowerLossesWithAFlushOnEveryAppend) {
  for (const std::string& behaviour : {as_kafka_3, as_kafka_4, as_faultline}) {
    EXPECT_EQ(cause_of_loss({behaviour}, {FaultKind::kill, FaultKind::kill, FaultKind::kill}),
              "bug");
    EXPECT_EQ(cause_of_loss({behaviour, flush_always},
                            {FaultKind::power_loss, FaultKind::power_loss, FaultKind::power_loss}),
              "bug");
  }
}

TEST(Contract, OnlyKafka3MayLoseRecordsToOneLossyEvent) {
  for (const FaultKind lossy : {FaultKind::power_loss, FaultKind::wipe}) {
    EXPECT_EQ(cause_of_loss({as_kafka_3}, {lossy}), "settings");
    EXPECT_EQ(cause_of_loss({as_kafka_4}, {lossy}), "bug");
    EXPECT_EQ(cause_of_loss({as_faultline}, {lossy}), "bug");
  }
}

TEST(Contract, OnlyKafka4CountsKillsAmongTheSuspects) {
  EXPECT_EQ(cause_of_loss({as_kafka_4}, {FaultKind::power_loss, FaultKind::kill}), "settings");
  EXPECT_EQ(
      cause_of_loss({as_faultline}, {FaultKind::power_loss, FaultKind::kill, FaultKind::kill}),
      "bug");
}

TEST(Contract, NothingIsPromisedOnceMinIsrReplicasAreSuspectThroughLossyEvents) {
  EXPECT_EQ(cause_of_loss({}, {FaultKind::power_loss, FaultKind::power_loss}), "settings");
  EXPECT_EQ(cause_of_loss({"min.insync.replicas=1"}, {FaultKind::power_loss}), "settings");
  EXPECT_EQ(cause_of_loss({"min.insync.replicas=3"}, {FaultKind::power_loss, FaultKind::wipe}),
            "bug");
  EXPECT_EQ(cause_of_loss({flush_always}, {FaultKind::wipe, FaultKind::wipe}), "settings");
}

TEST(Contract, TheAdviceNamesASettingThatWouldHaveForbiddenTheLoss) {
  struct Case {
    std::vector<std::string> settings;
    std::vector<FaultKind> crashes;
    std::string remedy;
  };
  for (auto [settings, crashes, remedy] :
       std::vector<Case>{{{},
                          {FaultKind::power_loss, FaultKind::power_loss, FaultKind::power_loss},
                          flush_always},
                         {{"topics.orders.config.flush.messages=9"},
                          {FaultKind::power_loss, FaultKind::power_loss},
                          "flush.messages=1"},
                         {{}, {FaultKind::wipe, FaultKind::wipe}, "min.insync.replicas=3"},
                         {{as_kafka_3}, {FaultKind::wipe}, as_kafka_4}}) {
    ScriptedRun run(settings);
    EXPECT_EQ(cause_of_loss(run, crashes), "settings");
    EXPECT_THAT(run.first().advice, testing::EndsWith("Try --set " + remedy));
    settings.push_back(remedy);
    EXPECT_EQ(cause_of_loss(settings, crashes), "bug") << remedy;
  }
}

TEST(Contract, WipingEveryReplicaTakesMoreReplicasOrHasNoRemedy) {
  ScriptedRun three;
  cause_of_loss(three, {FaultKind::wipe, FaultKind::wipe, FaultKind::wipe});
  EXPECT_THAT(three.first().advice, testing::StartsWith("No setting prevents this"));
  ScriptedRun five({"brokers=5"});
  cause_of_loss(five, {FaultKind::wipe, FaultKind::wipe, FaultKind::wipe});
  EXPECT_THAT(five.first().advice,
              HasSubstr("--set replication_factor=4 --set min.insync.replicas=4"));
}

TEST(Contract, AReplicaThatHasRejoinedIsNoLongerSuspect) {
  ScriptedRun run;
  run.crash(FaultKind::power_loss, 3);
  run.orders.store(1, {1, 2});
  run.restart(3, 0);
  run.orders.resync(3);
  EXPECT_EQ(cause_of_loss(run, {FaultKind::power_loss}), "bug");
}

TEST(Contract, StayingListedInTheIsrIsNotRejoining) {
  ScriptedRun run;
  run.crash(FaultKind::power_loss, 3);
  run.restart(3, 0);
  run.orders.store(1, {1, 3});
  EXPECT_EQ(cause_of_loss(run, {FaultKind::power_loss}), "settings");
}

TEST(Contract, AnIsrChangeThatWasUnderWayAtTheCrashIsNotRejoining) {
  ScriptedRun run;
  run.orders.store(1, {1, 2});
  run.crash(FaultKind::power_loss, 3);
  run.orders.store(1, {1, 2, 3});
  run.restart(3, 0);
  EXPECT_EQ(cause_of_loss(run, {FaultKind::power_loss}), "settings");
}

TEST(Contract, ALapseDoesNotExcuseTheLossOfWhatWasWrittenAfterIt) {
  ScriptedRun run;
  for (const int broker : {2, 3}) run.crash(FaultKind::power_loss, broker);
  run.orders.store(1, {1});
  for (const int broker : {2, 3}) run.restart(broker, 0);
  run.orders.repair();
  run.now += 1s;
  EXPECT_EQ(cause_of_loss(run, {FaultKind::kill}), "bug");
}

TEST(Contract, APowerLossHarmsABrokerThatWasKilledButNotOneThatStoppedCleanly) {
  for (const auto& [how, cause] :
       {std::pair{NodeExit::killed, "settings"}, std::pair{NodeExit::clean, "bug"}}) {
    ScriptedRun run;
    run.judge.node_exited("broker-3", how);
    run.fault(FaultKind::power_loss, "broker-3");
    run.restart(3, 0);
    EXPECT_EQ(cause_of_loss(run, {FaultKind::power_loss}), cause);
  }
}

TEST(Contract, AnExitIsLossyOnlyIfADiskFaultWasInjected) {
  for (const bool injected : {true, false}) {
    ScriptedRun run;
    if (injected) run.judge.fault_healed(run.fault(FaultKind::disk_error, "broker-3"));
    run.judge.node_exited("broker-3", NodeExit::failed, "Input/output error");
    run.restart(3, 0);
    EXPECT_EQ(cause_of_loss(run, {FaultKind::wipe}), injected ? "settings" : "bug");
  }
}

TEST(Contract, AnUncleanElectionExcusesALossOnlyIfTheSettingsAskForIt) {
  for (const bool enabled : {true, false}) {
    ScriptedRun run({fmt::format("unclean.leader.election.enable={}", enabled)});
    run.orders.store(1, {1, 2});
    run.produce();
    run.orders.elect_uncleanly(3);
    run.orders.repair();
    run.violations();
    EXPECT_EQ(run.first().cause, enabled ? Cause::settings : Cause::bug);
  }
}

TEST(Contract, UncleanElectionsThatAreEnabledButNeverHappenExcuseNothing) {
  EXPECT_EQ(cause_of_loss({"unclean.leader.election.enable=true"}, {FaultKind::kill}), "bug");
}

TEST(Contract, NothingIsPromisedOnceAZooKeeperDiskIsLost) {
  for (const auto& [kind, cause] :
       {std::pair{FaultKind::wipe, "settings"}, std::pair{FaultKind::power_loss, "bug"}}) {
    ScriptedRun run;
    run.fault(kind, "zookeeper-2");
    EXPECT_EQ(cause_of_loss(run, {FaultKind::kill}), cause);
  }
}

TEST(Contract, AnAllowedLossIsReportedOnceWithNoneOfItsConsequences) {
  ScriptedRun run({with_group});
  const ConsumerLife member = run.start_reading();
  const auto serve_latest_offset = [&] {
    run.judge.observe(event::LatestOffsetServed{BrokerId(1), run.orders.name, run.orders.epoch,
                                                run.orders.end(1)});
  };
  run.produce(4);
  run.read(member, 0, 4);
  serve_latest_offset();
  const RecordId retried = run.send();

  run.now = 13s;
  for (const int broker : {1, 2, 3}) run.crash(FaultKind::power_loss, broker);
  run.orders.store(-1, {});
  run.now = 31s;
  run.restart(1, 1);
  run.restart(2, 3);
  run.restart(3, 4);
  run.orders.elect(1, {1});
  serve_latest_offset();
  run.append(retried);
  run.deliver(retried);
  run.produce(3);
  run.orders.move_watermark(2, Offset(3));
  run.orders.repair();
  run.read(member, 4, 6);

  EXPECT_THAT(run.violations(), ElementsAre("durability: settings"));
  EXPECT_EQ(run.first().message, "3 acknowledged records lost from orders-0 (offsets 1..3)");
  EXPECT_THAT(run.story(),
              testing::IsSupersetOf({"13s power lost on broker-1",
                                     "31s broker-1 recovers with 3 records missing",
                                     "31s broker-1 leads orders-0, epoch 2, from offset 1"}));
}

TEST(Contract, TheOffsetsTopicHasTermsOfItsOwn) {
  ScriptedRun run({with_group, "topics.orders.config.flush.messages=1"});
  const ConsumerLife member = run.start_reading();
  run.produce();
  run.read(member, 0, 1);
  run.commit(member, 1);
  for (const int broker : {1, 2, 3}) run.crash(FaultKind::power_loss, broker);
  for (const int broker : {1, 2, 3}) run.offsets.recover(broker, 0);
  for (const int broker : {1, 2, 3}) run.restart(broker, 1);
  run.orders.elect(1, {1, 2, 3});
  run.orders.commit();
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: settings"));
  EXPECT_THAT(run.first().advice, HasSubstr("\"__consumer_offsets\" does not flush"));
}

TEST(Contract, ADamagedReplicaIsSuspectOnceItHasCutTheDamageAway) {
  const auto cause_with = [](const std::vector<int>& damaged, std::int64_t left_on_broker_2) {
    ScriptedRun run({flush_always});
    run.produce();
    for (const int broker : damaged) {
      run.judge.batch_damaged(BrokerId(broker), run.orders.name, Offset(0));
    }
    run.orders.store(-1, {});
    run.restart(2, left_on_broker_2);
    run.restart(1, 0);
    run.orders.elect(1, {1});
    run.orders.repair();
    run.violations();
    return std::string(name(run.first().cause));
  };
  EXPECT_EQ(cause_with({1, 2}, 0), "settings");
  EXPECT_EQ(cause_with({1, 2}, 1), "bug");
  EXPECT_EQ(cause_with({1}, 0), "bug");
}

}  // namespace
}  // namespace faultline::scenario
