#include "scenarios/cluster/conduct.hpp"

#include <gtest/gtest.h>

#include "scenarios/model/limits.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::scenario {
namespace {

/// Has no nodes at all, and writes down what it is told to do, in seconds since time 0.
class PaperCluster final : public Cluster {
 public:
  explicit PaperCluster(std::string_view keys)
      : scenario(load(fmt::format(R"({{"duration": "30s", "settle": "20s",
                                      "topics": {{"orders": {{}}}}, {}}})",
                                  keys),
                      "test")
                     ->scenario) {}

  std::optional<std::string> play() {
    return conduct({scenario, 1, {}, judge, witness, lookout}, *this);
  }

  Duration now() const override { return now_; }
  void run_for(Duration duration) override { now_ += duration; }
  void start() override {}
  std::optional<std::string> awaited() const override {
    return now_ < ready_at ? std::optional<std::string>("broker-1") : std::nullopt;
  }
  void go() override { note("go"); }
  void admit(Visitor) override { note("visitor"); }
  bool running(NodeIndex) const override { return true; }
  void restart(NodeIndex) override { note("restart"); }
  std::function<void()> apply(const Fault& fault, const NodeSet&, const NodeSet&,
                              const Missed&) override {
    note(name(fault.kind));
    return [this, &fault] { note(fmt::format("{} heals", name(fault.kind))); };
  }
  bool at_rest() const override { return false; }
  Payload read_log(BrokerId, const TopicPartition&) const override { return {}; }

  const Scenario scenario;
  Judge judge{scenario, 1, [this] { return now_; }};
  Witness witness{scenario, judge};
  Lookout lookout{witness.catalog(), witness.state()};
  Duration ready_at = 7s;
  std::string story;

 private:
  void note(std::string_view what) {
    story += fmt::format("{} {}; ", to_millis(now_ - ready_at) / 1000, what);
  }

  Duration now_{};
};

TEST(Conduct, FaultsHealAfterTheirTimeOrAtTheDurationOrNever) {
  PaperCluster cluster(R"("faults": [
    {"at": "1s", "kind": "kill", "target": "broker-1", "for": "2s"},
    {"at": "2s", "kind": "pause", "target": "broker-2", "for": "1h"},
    {"at": "4s", "kind": "stop", "target": "broker-3", "for": "forever"}])");
  EXPECT_FALSE(cluster.play());
  EXPECT_EQ(cluster.story, "0 go; 1 kill; 2 pause; 3 kill heals; 4 stop; 30 pause heals; ");
  EXPECT_EQ(cluster.now(), cluster.ready_at + 30s + 20s);
}

TEST(Conduct, AFaultThatHitsNothingIsReportedAndNotApplied) {
  PaperCluster cluster(R"("faults": [{"at": "1s", "kind": "kill", "target": "controller"}])");
  cluster.play();
  EXPECT_EQ(cluster.story, "0 go; ");
  EXPECT_EQ(cluster.judge.finish().faults_that_hit_nothing.at(0).target, "controller");
}

TEST(Conduct, AProducerIsRestartedBetweenItsStartAndItsStop) {
  PaperCluster cluster(R"("producers": {
    "app": {"topic": "orders", "start": "2s", "stop": "20s", "restart_every": "6s"}})");
  cluster.play();
  EXPECT_EQ(cluster.story, "0 go; 8 restart; 14 restart; ");
}

TEST(Conduct, AGroupsMembersAreRestartedInTurn) {
  PaperCluster cluster(
      R"("groups": {"billing": {"consumers": 2, "start": "2s", "restart_every": "16s"}})");
  cluster.play();
  EXPECT_EQ(cluster.story, "0 go; 10 restart; 18 restart; 26 restart; ");
}

TEST(Conduct, AClusterThatNeverGetsReadyFailsOnLiveness) {
  PaperCluster cluster(R"("faults": [])");
  cluster.ready_at = forever;
  EXPECT_EQ(cluster.play(), "broker-1");
  EXPECT_EQ(cluster.judge.finish().violations.at(0).check, CheckName::liveness);
}

TEST(Conduct, ARunStopsAtTheLimitOnRecords) {
  PaperCluster cluster(R"("faults": [])");
  struct Deaf final : Observer {
    void observe(const Event&) override {}
  } nobody;
  Witness witness(cluster.scenario, nobody);
  witness.observe(event::Appended{BrokerId(1),
                                  {"orders", 0},
                                  Offset(0),
                                  Offset(limits::records + 1),
                                  LeaderEpoch(0),
                                  true,
                                  Bytes()});
  EXPECT_THROW(conduct({cluster.scenario, 1, {}, cluster.judge, witness, cluster.lookout}, cluster),
               LimitExceeded);
}

}  // namespace
}  // namespace faultline::scenario
