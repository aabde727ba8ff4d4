#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

class PhasesOfARun : public testing::Test {
 protected:
  /// A record falls due at `due`, and is acknowledged `wait` later.
  void record(Duration due, Duration wait = 5ms) {
    run.now = due + wait;
    run.deliver(run.send({}, wait));
  }
  void pause_a_broker(Duration from, Duration to) {
    run.now = from;
    const FaultId fault = run.fault(FaultKind::pause, "broker-3");
    run.now = to;
    run.judge.fault_healed(fault);
  }
  void set_isr(Duration at, const std::vector<int>& isr) {
    run.now = at;
    run.orders.store(1, isr);
  }
  void rebalance(Duration from, Duration to) {
    run.now = from;
    run.judge.observe(event::RebalanceStarted{BrokerId(1), "billing", "a test"});
    run.now = to;
    run.judge.observe(event::GenerationSettled{BrokerId(1), "billing", Generation(1), {}});
  }
  RunResult finish() {
    run.now = 100s;
    return run.judge.finish();
  }

  ScriptedRun run{{with_group}};
};

TEST_F(PhasesOfARun, WithoutAFaultAllIsSteadyHoweverSlow) {
  record(0s);
  set_isr(1s, {1, 2});
  record(2s, 30s);
  const RunResult result = finish();
  EXPECT_EQ(result.steady.throughput, result.totals.throughput);
  EXPECT_EQ(result.steady.ack_latency, result.totals.ack_latency);
  EXPECT_EQ(result.under_faults, PhaseFigures());
}

TEST_F(PhasesOfARun, RecoveryLastsUntilTheIsrIsFullAndTheBacklogIsGone) {
  record(1s);
  pause_a_broker(10s, 20s);
  set_isr(20s, {1, 2});
  record(24s, 7ms);
  set_isr(25s, {1, 2, 3});
  record(25s, 4s);
  record(29500ms, 500ms);
  record(40s, 6ms);
  const RunResult result = finish();
  EXPECT_EQ(result.under_faults.throughput.period, 21s);
  EXPECT_EQ(result.under_faults.acked, 3);
  EXPECT_EQ(result.steady.throughput, (Throughput{2, 40, 79s}));
  EXPECT_EQ(result.steady.ack_latency.max, 6ms);
}

TEST_F(PhasesOfARun, ALullBeforeTheControllerNoticesIsNotSteadyState) {
  record(1s);
  pause_a_broker(10s, 11s);
  record(15s);
  set_isr(28s, {1, 2});
  set_isr(29s, {1, 2, 3});
  const RunResult result = finish();
  EXPECT_EQ(result.under_faults.throughput.period, 20s);
  EXPECT_EQ(result.steady.acked, 1);
}

TEST_F(PhasesOfARun, NorIsALullInWhichARecordIsStuck) {
  record(1s);
  run.now = 10s;
  run.send();
  pause_a_broker(10s, 11s);
  pause_a_broker(50s, 51s);
  EXPECT_EQ(finish().steady.throughput.period, 10s);
}

TEST_F(PhasesOfARun, ARecordInFlightWhenTheFaultStrikesIsUnderFaults) {
  record(1s);
  run.now = 9999ms;
  const RecordId caught = run.send();
  pause_a_broker(10s, 11s);
  run.deliver(caught);
  const RunResult result = finish();
  EXPECT_EQ(result.under_faults.ack_latency.max, 1001ms);
  EXPECT_EQ(result.steady.ack_latency.max, 5ms);
}

TEST_F(PhasesOfARun, AnInstantFaultTakesASecondAndOneThatNeverHealsTheRest) {
  run.now = 10s;
  run.fault(FaultKind::reset_connections, "broker-1");
  run.now = 60s;
  run.fault(FaultKind::kill, "zookeeper-1", forever);
  EXPECT_EQ(finish().under_faults.throughput.period, 41s);
}

TEST_F(PhasesOfARun, EveryRebalanceIsTimedAndOneThatFollowsAFaultProlongsIt) {
  rebalance(2s, 3s);
  pause_a_broker(10s, 11s);
  rebalance(11500ms, 15s);
  const RunResult result = finish();
  EXPECT_EQ(result.rebalances, (Rebalances{2, 4500ms, 3500ms}));
  EXPECT_EQ(result.under_faults.throughput.period, 6s);
}

}  // namespace
}  // namespace faultline::scenario
