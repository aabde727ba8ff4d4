#include <gmock/gmock.h>

#include "scenarios/cluster/run.hpp"
#include "scenarios/model/load.hpp"

namespace faultline::scenario {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

/// A batch on the leader is damaged at 8 s, and a group reads from the start at 10 s.
class Corrupt : public testing::Test {
 protected:
  RunResult run_with(const std::vector<std::string>& settings, std::uint64_t seed = 1) {
    const auto loaded = load(R"({
      "duration": "15s",
      "cluster": {"zookeepers": 1, "config": {"offsets.topic.num.partitions": 1}},
      "topics": {"orders": {"replication_factor": 3,
                            "config": {"min.insync.replicas": 2, "segment.bytes": 5000}}},
      "producers": {"app": {"topic": "orders", "rate": 10}},
      "groups": {"audit": {"topics": ["orders"], "start": "10s"}},
      "faults": [{"at": "8s", "kind": "corrupt", "target": "leader:orders-0"}]
    })",
                             "test", settings);
    errors.clear();
    return run(loaded->scenario, seed,
               {.log = [&](const LogLine& line) { errors.emplace_back(line.text); },
                .log_level = LogLevel::error});
  }

  std::vector<std::string> errors;
};

TEST_F(Corrupt, ALeaderRepairsItselfAndItsReaderGetsEveryRecord) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const RunResult result = run_with({}, seed);
    EXPECT_TRUE(result.passed()) << result.violations[0].message;
    EXPECT_THAT(errors, Contains(HasSubstr("orders-0 has damaged bytes")));
    EXPECT_THAT(result.warnings, IsEmpty());
    EXPECT_EQ(result.totals.records.consumed, 150);
  }
}

TEST_F(Corrupt, AFollowerFindsItsDamageOnlyByScrubbing) {
  const std::string on_follower = "faults.0.target=follower:orders-0";
  EXPECT_THAT(run_with({on_follower}).warnings, Contains(HasSubstr("has not found the damage")));
  const RunResult scrubbed = run_with({on_follower, "log.scrub.interval.ms=3000"});
  EXPECT_TRUE(scrubbed.passed());
  EXPECT_THAT(scrubbed.warnings, IsEmpty());
}

TEST_F(Corrupt, AnOnlyReplicaLosesItsTailOnceAndGoesOn) {
  const RunResult result = run_with({"replication_factor=1"});
  ASSERT_EQ(result.violations.size(), 1U);
  EXPECT_EQ(result.violations[0].check, CheckName::durability);
  EXPECT_EQ(result.violations[0].cause, Cause::settings);
  EXPECT_THAT(errors, testing::ElementsAre(HasSubstr("is lost unless another replica has it")));
}

TEST_F(Corrupt, HitsNothingBeforeABatchIsOldEnough) {
  EXPECT_EQ(run_with({"faults.0.at=1s"}).faults_that_hit_nothing.size(), 1U);
}

}  // namespace
}  // namespace faultline::scenario
