#include "chaos/hunt/shrink.hpp"

#include <gmock/gmock.h>

#include "scenarios/model/load.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {
namespace {

using scenario::Fault;
using scenario::FaultKind;
using scenario::Scenario;
using Fails = std::function<bool(const Scenario&)>;

constexpr std::string_view crowded = R"({
  "seed": 9000, "duration": "2m",
  "cluster": {"brokers": 5, "zookeepers": 5, "disk": "hdd",
              "config": {"log.segment.bytes": 2048, "replica.lag.time.max.ms": 5000}},
  "topics": {"audit": {"partitions": 2}, "orders": {"partitions": 8, "replication_factor": 3}},
  "producers": {"app": {"topic": "orders", "count": 3, "rate": 80, "config": {"linger.ms": 9}},
                "auditor": {"topic": "audit", "arrivals": "poisson", "size": [1, 99],
                            "rate": [{"at": "0s", "rate": 1, "over": "9s"}]}},
  "groups": {"billing": {"topics": ["audit", "orders"], "consumers": 3}},
  "faults": [
    {"at": "5s", "kind": "stop", "target": "broker-1", "for": "5s"},
    {"at": "21.37s", "kind": "pause", "target": ["broker-4", "broker-5"], "for": "40s"},
    {"at": "25s", "kind": "slow-disk", "target": "brokers", "latency": "1s"},
    {"at": "30s", "on": "isr-change", "kind": "power-loss", "target": "subject", "for": "9s"},
    {"at": "44s", "kind": "expire-session", "target": "leader:orders-7"},
    {"at": "90s", "kind": "stop", "target": "zookeeper-5"}]})";

bool has_fault(const Scenario& scenario, FaultKind kind, Duration at_least = 0s) {
  return std::ranges::any_of(scenario.faults, [&](const Fault& fault) {
    return fault.kind == kind && fault.lasts >= at_least;
  });
}

/// In place of a simulation: each fault strikes broker-2, an aimed one after a wait of 1.5 s.
scenario::RunResult pretend_to_run(const Scenario& scenario) {
  scenario::RunResult result{.seed = scenario.seed};
  for (const Fault& fault : scenario.faults) {
    result.faults.push_back(
        {fault.at + (fault.on ? 1500ms : 0ms), std::string(name(fault.kind)), "broker-2"});
  }
  return result;
}

Shrunk shrunk_while(const Fails& fails, Latitude latitude = Latitude::everything,
                    std::uint64_t most_runs = 1000) {
  std::uint64_t asked = 0;
  const Oracle oracle = [&](std::size_t count, const Candidates& candidates) {
    std::optional<Reproduction> found;
    for (std::size_t index = 0; index < count && !found; ++index, ++asked) {
      const auto candidate = candidates(index);
      if (candidate && fails(*candidate)) found = Reproduction{index, pretend_to_run(*candidate)};
    }
    return found;
  };
  const Scenario original = scenario::load(crowded, "crowded")->scenario;
  Shrunk shrunk =
      shrink(*scenario::parse_json(crowded), pretend_to_run(original), latitude, most_runs, oracle);
  EXPECT_EQ(shrunk.runs, asked);
  EXPECT_TRUE(fails(shrunk.specimen.scenario));
  return shrunk;
}

bool long_pause_with_tiny_segments(const Scenario& scenario) {
  const scenario::TopicSpec* orders = scenario.find_topic("orders");
  return has_fault(scenario, FaultKind::pause, 8s) && scenario.duration >= 12s &&
         has_fault(scenario, FaultKind::expire_session) && scenario.find_producer("app") &&
         orders->replication_factor >= 2 && orders->settings.segment_bytes == 2048;
}

TEST(Shrinking, LeavesOnlyWhatTheFailureNeeds) {
  EXPECT_EQ(format_json(shrunk_while(long_pause_with_tiny_segments).specimen.document), R"({
  "seed": 9000,
  "duration": "25s",
  "cluster": { "brokers": 2, "zookeepers": 1, "config": { "log.segment.bytes": 2048 } },
  "topics": { "orders": { "partitions": 1, "replication_factor": 2 } },
  "producers": { "app": { "topic": "orders", "count": 1, "rate": 1 } },
  "faults": [
    { "at": "1s", "kind": "pause", "target": "broker-2", "for": "12s" },
    { "at": "24s", "kind": "expire-session", "target": "leader:orders-0" }
  ]
}
)");
}

TEST(Shrinking, PutsAnAimedFaultWhereItStruckAndMakesItMilder) {
  const Fails ends_a_process = [](const Scenario& scenario) {
    return has_fault(scenario, FaultKind::power_loss) || has_fault(scenario, FaultKind::kill);
  };
  const std::vector<Fault> faults =
      shrunk_while(ends_a_process, Latitude::faults).specimen.scenario.faults;
  EXPECT_THAT(faults, testing::ElementsAre(Fault{.at = 31s,
                                                 .kind = FaultKind::kill,
                                                 .targets = {{scenario::TargetKind::broker, "", 2}},
                                                 .lasts = 100ms}));
}

TEST(Shrinking, TriesOtherSeedsWhenAFaultIsNeededOnlyForItsTiming) {
  const Fails by_luck = [](const Scenario& scenario) {
    const bool lucky =
        scenario.seed == 9000 ? has_fault(scenario, FaultKind::slow_disk) : scenario.seed % 3 == 0;
    return lucky && has_fault(scenario, FaultKind::pause);
  };
  const Scenario repro = shrunk_while(by_luck).specimen.scenario;
  EXPECT_EQ(repro.faults.size(), 1U);
  EXPECT_NE(repro.seed, 9000U);
}

TEST(Shrinking, LeavesTheUsersSettingsAloneWhenTheyAreTheCause) {
  const scenario::Violation loss{.check = scenario::CheckName::durability,
                                 .cause = scenario::Cause::settings};
  const Scenario repro =
      shrunk_while(long_pause_with_tiny_segments, latitude_for(loss)).specimen.scenario;
  EXPECT_EQ(repro.cluster.brokers, 5);
  EXPECT_EQ(repro.find_topic("orders")->replication_factor, 3);
  EXPECT_EQ(repro.find_producer("app")->settings.linger, 9ms);
  EXPECT_TRUE(repro.groups.empty());
}

TEST(Shrinking, LeavesTheLoadAloneWhenAFigureIsMissed) {
  const scenario::Violation slow{.check = scenario::CheckName::throughput,
                                 .cause = scenario::Cause::settings};
  const Scenario repro =
      shrunk_while(long_pause_with_tiny_segments, latitude_for(slow)).specimen.scenario;
  EXPECT_EQ(repro.duration, 2min);
  EXPECT_EQ(repro.find_producer("app")->records_per_s, 80);
  EXPECT_EQ(repro.faults.size(), 2U);
}

TEST(Shrinking, EvensOutAWorkloadThatNeedNotVary) {
  const Fails needs_the_auditor = [](const Scenario& scenario) {
    return scenario.find_producer("auditor") != nullptr;
  };
  const scenario::ProducerSpec auditor =
      *shrunk_while(needs_the_auditor).specimen.scenario.find_producer("auditor");
  EXPECT_TRUE(auditor.rates.empty());
  EXPECT_TRUE(auditor.sizes.empty());
  EXPECT_EQ(auditor.arrivals, scenario::Arrivals::even);
}

TEST(Shrinking, StopsAtItsBudget) {
  for (const std::uint64_t budget : {0U, 1U, 17U}) {
    EXPECT_EQ(shrunk_while(long_pause_with_tiny_segments, Latitude::everything, budget).runs,
              budget);
  }
}

}  // namespace
}  // namespace faultline::chaos
