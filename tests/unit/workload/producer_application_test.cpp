#include <gmock/gmock.h>

#include <set>

#include "scenarios/workload/application.hpp"
#include "tests/support/fake_cluster.hpp"
#include "tests/support/noted_history.hpp"

namespace faultline::scenario {
namespace {

class ProducerApplications : public testing::Test {
 protected:
  void launch(std::int32_t life = 1) {
    application = start_producer(cluster.client.runtime(), spec, 10s,
                                 {.life = life,
                                  .bootstrap_servers = cluster.settings().bootstrap_servers,
                                  .on_ready = [this] { ++ready_calls; }},
                                 history);
  }
  void launch_and_go() {
    launch();
    ASSERT_TRUE(cluster.simulation.run_until([this] { return application->ready(); }));
    application->go(0s);
  }
  bool finishes() {
    return cluster.simulation.run_until([this] { return application->idle(); }, 5min);
  }

  FakeCluster cluster;
  NotedHistory history;
  ProducerSpec spec{.name = "app", .topic = "orders", .records_per_s = 100};
  std::unique_ptr<Application> application;
  int ready_calls = 0;
};

TEST_F(ProducerApplications, PrepareButOfferNothingUntilTimeZero) {
  launch();
  cluster.simulation.run_for(5s);
  EXPECT_EQ(ready_calls, 1);
  EXPECT_FALSE(application->idle());
  EXPECT_TRUE(history.records.empty());
  application.reset();
  EXPECT_THAT(history.notes, testing::ElementsAre("started app-1.1", "ended"));
}

TEST_F(ProducerApplications, OfferTheirRateBetweenStartAndStop) {
  spec.start = 2s;
  spec.stop = 5s;
  spec.keys = 3;
  launch_and_go();
  cluster.simulation.run_for(1990ms);
  EXPECT_TRUE(history.records.empty());
  ASSERT_TRUE(finishes());

  ASSERT_EQ(history.records.size(), 300);
  std::set<KeyNumber> keys;
  for (RecordId id(0); const NotedHistory::Record& record : history.records) {
    const std::string& stored = cluster.partitions[0].values.at(record.offset.value);
    EXPECT_TRUE(is_value_of(id, {100, spec.compressibility}, as_bytes(stored)));
    keys.insert(record.key);
    id = id.next();
  }
  EXPECT_EQ(keys.size(), 3);
}

TEST_F(ProducerApplications, ALaterLifeTakesUpTheScheduleFromItsOwnStart) {
  launch(2);
  application->go(8s);
  ASSERT_TRUE(finishes());
  EXPECT_EQ(history.notes.front(), "started app-1.2");
  EXPECT_EQ(cluster.partitions[0].values.size(), 200);
}

TEST_F(ProducerApplications, OfferNothingInTheirIdleSpells) {
  spec.start = 1s;
  spec.spells = {.active = 2s, .idle = 5s};
  launch_and_go();
  cluster.simulation.run_for(7990ms);
  EXPECT_EQ(history.records.size(), 200);
  EXPECT_FALSE(application->idle());
  ASSERT_TRUE(finishes());
  EXPECT_EQ(history.records.size(), 400);
  EXPECT_LT(history.records.at(200).late, 1ms);
}

TEST_F(ProducerApplications, ALaterLifeWithoutARateSitsOutTheSpellThatItBeginsIn) {
  spec.records_per_s.reset();
  spec.spells = {.active = 10ms, .idle = 9s};
  launch(2);
  application->go(5s);
  cluster.simulation.run_for(4s);
  EXPECT_TRUE(history.records.empty());
  ASSERT_TRUE(finishes());
  EXPECT_FALSE(history.records.empty());
}

TEST_F(ProducerApplications, ABacklogIsOfferedLateRatherThanSkipped) {
  spec.settings.buffer_memory = spec.settings.batch_size;
  launch_and_go();
  sim::Fault partition = cluster.cut_client_off_from(1);
  cluster.simulation.run_for(5s);
  EXPECT_LT(history.records.size(), 200);
  partition.heal();
  ASSERT_TRUE(finishes());
  EXPECT_EQ(cluster.partitions[0].values.size(), 1000);
  EXPECT_GT(history.records.at(300).late, 1s);
}

TEST_F(ProducerApplications, RecordsFailOnceTheyHaveWaitedMaxBlockForRoom) {
  spec.settings.buffer_memory = spec.settings.batch_size;
  spec.settings.max_block = 1s;
  launch_and_go();
  const sim::Fault partition = cluster.cut_client_off_from(1);
  cluster.simulation.run_for(5s);
  EXPECT_NEAR(static_cast<double>(history.records.size()), 400, 2);
  EXPECT_THAT(history.records.at(300).error, testing::HasSubstr("max.block.ms"));
}

TEST_F(ProducerApplications, WithoutARateTheyGoAsFastAsTheyAreLet) {
  spec.records_per_s.reset();
  spec.stop = 20ms;
  spec.settings.buffer_memory = 100'000;
  launch_and_go();
  ASSERT_TRUE(finishes());
  EXPECT_GT(history.records.size(), 2000);
  EXPECT_EQ(cluster.partitions[0].values.size(), history.records.size());
}

TEST_F(ProducerApplications, WithoutARateTheyDoNotSpinOnRecordsThatFailAtOnce) {
  spec.records_per_s.reset();
  spec.settings.max_request_size = 50;
  launch_and_go();
  ASSERT_TRUE(finishes());
  EXPECT_EQ(history.records.size(), 100);
  EXPECT_EQ(history.records.back().error, "MESSAGE_TOO_LARGE");
}

TEST_F(ProducerApplications, ACleanStopFlushesBeforeTheProcessExits) {
  spec.settings.linger = 20s;
  launch_and_go();
  cluster.simulation.run_for(995ms);
  application->stop();
  ASSERT_TRUE(
      cluster.simulation.run_until([&] { return cluster.client.last_exit.has_value(); }, 1s));
  EXPECT_EQ(cluster.client.last_exit->cause, sim::Exit::Cause::clean);
  EXPECT_EQ(history.records.back().offset, Offset(99));
}

}  // namespace
}  // namespace faultline::scenario
