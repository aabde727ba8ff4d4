#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

/// The advice on a record that waits for `wait`, while `trouble` happens and then is repaired.
std::string advice_on_outage(Duration wait, const std::function<void(ScriptedRun&)>& trouble) {
  ScriptedRun run({"expect.max_unavailable=1s"});
  const RecordId id = run.send();
  trouble(run);
  run.now = wait;
  run.orders.elect(1, {1, 2, 3});
  run.deliver(id);
  run.violations();
  return run.first().advice;
}

TEST(Diagnosis, AnOutageIsBlamedOnWhatProlongedIt) {
  EXPECT_THAT(advice_on_outage(20s, [](ScriptedRun& run) { run.orders.store(1, {1}); }),
              HasSubstr("a lower min.insync.replicas"));
  EXPECT_THAT(advice_on_outage(20s, [](ScriptedRun& run) { run.orders.store(-1, {}); }),
              HasSubstr("has no leader"));
  EXPECT_THAT(advice_on_outage(20s, [](ScriptedRun& run) { run.fault(FaultKind::pause, "app-1"); }),
              HasSubstr("the fault is on app-1 itself"));
  const auto lose_quorum = [](ScriptedRun& run) {
    run.fault(FaultKind::kill, "zookeeper-1");
    run.fault(FaultKind::kill, "zookeeper-2");
  };
  EXPECT_THAT(advice_on_outage(20s, lose_quorum), HasSubstr("cluster.zookeepers"));
}

TEST(Diagnosis, AProducersTimeOutIsNamedOnlyIfTheOutageReachedIt) {
  const auto silence = [](ScriptedRun& run) { run.fault(FaultKind::pause, "broker-1"); };
  EXPECT_THAT(advice_on_outage(30s, silence), HasSubstr("app.config.request.timeout.ms"));
  EXPECT_THAT(advice_on_outage(18s, silence), testing::EndsWith("replica.lag.time.max.ms"));
}

TEST(Diagnosis, ASlowDeliveryIsBlamedOnALostMemberOrElseOnTheGroupsPace) {
  for (const bool crashes : {true, false}) {
    ScriptedRun run({with_group, "expect.max_end_to_end_p99=1s"});
    if (crashes) run.fault(FaultKind::kill, "billing-2");
    run.produce();
    run.now = 45s;
    run.read(run.start_reading(), 0, 1);
    run.violations();
    EXPECT_THAT(run.first().advice, HasSubstr(crashes ? "session.timeout.ms" : "more consumers"));
  }
}

TEST(Diagnosis, ARefusedRecordIsNotHelpedByRetries) {
  for (const auto& [error, advice] : {std::pair("MESSAGE_TOO_LARGE", "max.request.size"),
                                      std::pair("the producer was closed", "max_failed")}) {
    ScriptedRun run({"expect.max_failed=0"});
    run.produce();
    run.history.failed(run.send(), 0, error);
    run.violations();
    EXPECT_THAT(run.first().advice, HasSubstr(advice));
  }
}

}  // namespace
}  // namespace faultline::scenario
