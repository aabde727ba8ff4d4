#include "tools/serve/served_run.hpp"

#include <gmock/gmock.h>

namespace faultline::serve {
namespace {

using testing::HasSubstr;

const Terms terms{.source = "test", .until_ended = true, .ports = {9092, 9093, 9094}};

scenario::Scenario busy_scenario(std::uint64_t seed) {
  Terms busy = terms;
  busy.scenario = R"({
    "topics": { "orders": { "partitions": 2, "replication_factor": 3 } },
    "producers": { "app": { "rate": 50 } },
    "groups": { "billing": { "consumers": 2 } },
    "faults": [
      { "at": "1s", "kind": "stop", "target": "leader:orders-0", "for": "2s" },
      { "at": "1s", "kind": "pause", "target": "subject", "on": "leader-change", "for": "1s" },
      { "at": "2s", "kind": "kill", "target": "subject", "on": "isr-proposal", "after": "1ms" }
    ]
  })";
  return load(busy, {fmt::format("seed={}", seed)})->scenario;
}

Arrival fault(std::string_view json) {
  return {.kind = Arrival::Kind::fault, .data = Bytes::copy_of(json)};
}

/// `next_stop` says how far to advance at a time.
scenario::RunResult play_in_steps(std::uint64_t seed,
                                  const std::function<Duration(ServedRun&)>& next_stop) {
  const scenario::RunOptions options;
  ServedRun run(busy_scenario(seed), terms, options);
  const auto advance_to = [&](Duration time) {
    while (run.now() < time) run.advance_to(std::min(time, next_stop(run)));
  };
  advance_to(1s);
  EXPECT_FALSE(
      run.admit(fault(R"({"kind": "slow-network", "target": "brokers", "latency": "1ms"})")));
  advance_to(6s);
  scenario::RunResult result = run.conclude("");
  result.simulation.cpu = {};
  return result;
}

TEST(ServedRun, HowOftenItIsAdvancedMakesNoDifference) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const auto at_once = play_in_steps(seed, [](ServedRun&) { return forever; });
    EXPECT_EQ(at_once.faults.size(), 6U);
    Random random(seed);
    const auto anywhere = [&](ServedRun& run) { return run.now() + random.between(0s, 5ms); };
    const auto at_each_event = [](ServedRun& run) {
      return std::max(run.next_due(), run.now() + 1ns);
    };
    EXPECT_EQ(play_in_steps(seed, anywhere), at_once);
    EXPECT_EQ(play_in_steps(seed, at_each_event), at_once);
  }
}

TEST(ServedRun, AnAssertionEndsItWithAVerdict) {
  const scenario::RunOptions options;
  std::vector<Arrival> recorded;
  ServedRun run(busy_scenario(1), terms, options,
                [&](const Arrival& arrival) { recorded.push_back(arrival); });
  Clock& clock = run.inside().cluster().outside().process_of("client").runtime().clock();
  const Handle trap = clock.after(100ms, [] { FAULTLINE_ASSERT(false, "it broke"); });
  run.advance_to(200ms);
  EXPECT_TRUE(run.over());
  EXPECT_EQ(run.admit(fault(R"({"kind": "kill", "target": "broker-1"})"))->cause,
            "the run is over");

  const scenario::RunResult result = run.conclude("");
  ASSERT_EQ(result.violations.size(), 1U);
  EXPECT_THAT(result.violations.front().message, HasSubstr("it broke"));
  // A replay has to go far enough to meet it.
  ASSERT_EQ(recorded.size(), 1U);
  EXPECT_EQ(recorded.front().at, 200ms);
}

}  // namespace
}  // namespace faultline::serve
