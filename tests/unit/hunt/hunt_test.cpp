#include "chaos/hunt/hunt.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "reports/hunt.hpp"
#include "scenarios/model/points.hpp"

namespace faultline::chaos {
namespace {

using scenario::Cause;
using scenario::CheckName;
using scenario::RunOptions;
using scenario::RunResult;
using testing::ElementsAre;
using testing::HasSubstr;

/// A pause on every seed, a kill on every fifth and a stop on every seventh.
std::string scenario_for(std::uint64_t seed) {
  return fmt::format(
      R"({{"duration": "3s", "topics": {{"t": {{}}}}, "producers": {{"app": {{}}}}, "faults": [
        {{"at": "1s", "kind": "pause", "target": "zookeeper-1", "for": "100ms"}},
        {{"at": "1s", "kind": "{}", "target": "broker-1"}},
        {{"at": "2s", "kind": "{}", "target": "broker-2"}}]}})",
      seed % 5 == 0 ? "kill" : "reset-connections", seed % 7 == 0 ? "stop" : "reset-connections");
}

/// A kill loses records, a stop trips an assertion, and a pause is slow, as the settings allow.
RunResult fragile_cluster(const scenario::Scenario& scenario, std::uint64_t seed,
                          const RunOptions& options) {
  RunResult run{.seed = seed, .trace_hash = seed * seed};
  run.totals.records.acked = static_cast<std::int64_t>(100 * seed);
  ++(*options.probes)[fmt::format("probe-{}", scenario.topics.size())];
  for (const scenario::Fault& fault : scenario.faults) {
    const std::string_view kind = name(fault.kind);
    if (kind == "kill") {
      run.violations.push_back({.check = CheckName::durability,
                                .clause = "lost",
                                .message = fmt::format("{} records lost", seed)});
    } else if (kind == "stop") {
      run.violations.push_back(
          {.clause = "assertion", .message = fmt::format("offset {} (log/log.cpp:12)", seed)});
    } else if (kind == "pause") {
      run.violations.push_back({.check = CheckName::latency, .cause = Cause::settings});
    }
  }
  return run;
}

class Hunting : public testing::Test, public HuntClient {
 protected:
  bool carry_on(const HuntResult& /*so_far*/, Activity /*activity*/) override {
    return !interrupted();
  }
  void ran(const RunResult& /*run*/) override {}
  std::string save(const std::string& name, const std::string& text) override {
    repros[name] = text;
    return name;
  }
  void found(const Failure& /*failure*/, const HuntTerms& /*terms*/) override {}

  HuntResult hunt_seeds(std::uint64_t last, Shard shard = {}) {
    plan.seeds = share_of(shard, 1, last);
    HuntResult result = hunt(plan, *this);
    result.timing = {};
    return result;
  }

  /// Makes one seed do `mischief` before it runs.
  void sabotage(std::uint64_t victim, const std::function<void()>& mischief) {
    plan.simulator = [=, rest = plan.simulator](const auto& scenario, auto seed, const auto& with) {
      if (seed == victim) mischief();
      return rest(scenario, seed, with);
    };
  }

  HuntPlan plan{.quarry = Quarry::generated(scenario_for),
                .version = "1.0",
                .shrink_runs = 20,
                .limits = {.jobs = 0, .memory_bytes = 1 << 30},
                .simulator = fragile_cluster};
  std::function<bool()> interrupted = [] { return false; };
  std::map<std::string, std::string> repros;
};

TEST_F(Hunting, GroupsBugsByTheRuleTheyBreakAndShrinksTheFirstOfEach) {
  const HuntResult result = hunt_seeds(21);
  ASSERT_EQ(result.failures.size(), 2U);
  const Failure& loss = result.failures[0];
  EXPECT_THAT(loss.seeds, ElementsAre(5, 10, 15, 20));
  EXPECT_EQ(loss.faults_before, 3U);
  EXPECT_EQ(loss.faults_after, 1U);
  EXPECT_THAT(result.failures[1].seeds, ElementsAre(7, 14, 21));
  EXPECT_EQ(result.failures[1].violation.clause, "log/log.cpp:12");
  EXPECT_EQ(result.seeds_to_first_find(), 5U);
  EXPECT_EQ(result.records.median(), 1100U);

  const auto repro = scenario::load(repros.at("durability-5"), "repro");
  EXPECT_EQ(repro->scenario.description, "durability: 5 records lost");
  EXPECT_EQ(repro->stamp->trace_hash, 25U);
  EXPECT_FALSE(repro->stamp->edited);
}

TEST_F(Hunting, CountsProbesOverTheSeedsAloneAndNamesThoseNeverReached) {
  plan.recheck = 2;
  const HuntResult result = hunt_seeds(6);
  EXPECT_EQ(result.probes.at("probe-1"), 6U);
  EXPECT_THAT(result.probes_never_reached(), testing::ElementsAreArray(scenario::probe_names()));
}

TEST_F(Hunting, InAUsersScenarioWhateverIsNotAllowedCounts) {
  plan.quarry = *Quarry::within(*scenario::parse_json(scenario_for(1)), "mine.json");
  plan.fail_fast = true;
  const HuntResult result = hunt_seeds(100);
  EXPECT_EQ(result.seeds.size(), 1U);
  EXPECT_EQ(result.failures.at(0).repro, "mine-latency-1");
}

TEST_F(Hunting, SaysSoIfAFindOwesNothingToTheDefect) {
  plan.defect = Defect::zombie_controller;
  plan.simulator = [](const auto& scenario, auto seed, const RunOptions& options) {
    RunResult run = fragile_cluster(scenario, seed, options);
    if (seed == 5 && options.defect == Defect::none) run.violations.clear();
    return run;
  };
  const HuntResult result = hunt_seeds(7);
  EXPECT_FALSE(result.failures.at(0).fails_without_defect);
  EXPECT_TRUE(result.failures.at(1).fails_without_defect);
  EXPECT_EQ(scenario::load(repros.at("zombie-controller-durability-5"), "")->defect, plan.defect);
}

TEST_F(Hunting, AReproAllowsOtherLawfulViolationsWithTheDefectOrWithout) {
  plan.defect = Defect::zombie_controller;
  plan.simulator = [](const auto& scenario, auto seed, const RunOptions& options) {
    RunResult run = fragile_cluster(scenario, seed, options);
    const bool cured = options.defect == Defect::none;
    for (const CheckName check :
         {CheckName::durability, cured ? CheckName::duplicates : CheckName::ordering}) {
      run.violations.push_back({.check = check, .cause = Cause::settings});
    }
    return run;
  };
  hunt_seeds(5);
  const auto repro = scenario::load(repros.at("zombie-controller-durability-5"), "repro");
  EXPECT_THAT(repro->scenario.expect.allow,
              ElementsAre(CheckName::ordering, CheckName::duplicates));
  EXPECT_FALSE(repro->stamp->edited);
}

TEST_F(Hunting, ShrinkingKeepsWhatHoldsALawfulViolationOff) {
  plan.simulator = [](const auto& scenario, auto seed, const RunOptions& options) {
    RunResult run = fragile_cluster(scenario, seed, options);
    if (scenario.faults.size() < 2) {
      run.violations.push_back({.check = CheckName::duplicates, .cause = Cause::settings});
    }
    return run;
  };
  EXPECT_EQ(hunt_seeds(5).failures.at(0).faults_after, 2U);
}

TEST_F(Hunting, NeitherWorkersNorShardsChangeTheResult) {
  const HuntResult alone = hunt_seeds(22);
  const auto first_repros = std::exchange(repros, {});
  plan.limits.jobs = 3;
  EXPECT_EQ(hunt_seeds(22), alone);
  EXPECT_EQ(repros, first_repros);

  std::vector<HuntResult> shards;
  for (const std::uint64_t number : {3, 1, 2}) {
    const std::string json = report::hunt_json(hunt_seeds(22, {number, 3}));
    shards.push_back(*report::parse_hunt_json(json, "shard"));
  }
  EXPECT_EQ(*merge(shards), alone);
}

TEST_F(Hunting, ShardsThatOverlapOrDifferDoNotMerge) {
  const HuntResult odd = hunt_seeds(9, {1, 2});
  EXPECT_EQ(merge(std::array{odd, hunt_seeds(9, {3, 3})}).error().problem, "both ran seed 3");
  plan.defect = Defect::unfenced_fetch;
  EXPECT_EQ(merge(std::array{odd, hunt_seeds(9, {2, 2})}).error().problem,
            "they differ in --defect: none and unfenced-fetch");
}

TEST_F(Hunting, ARunThatCrashesThrowsOrHangsCostsOnlyItsSeed) {
  plan.limits.jobs = 2;
  plan.limits.cpu = 1s;
  sabotage(1, [] { std::raise(SIGKILL); });
  sabotage(2, [] { throw std::runtime_error("no such thing"); });
  sabotage(3, [] {
    for (const volatile bool spinning = true; spinning;) {
    }
  });
  const HuntResult result = hunt_seeds(5);
  EXPECT_THAT(repros, ElementsAre(testing::Key("crash-1"), testing::Key("durability-5"),
                                  testing::Key("error-2"), testing::Key("hang-3")));
  EXPECT_TRUE(result.failures.at(0).internal);
  EXPECT_THAT(result.failures.at(1).violation.message, HasSubstr("no such thing"));
  EXPECT_EQ(scenario::load(repros.at("hang-3"), "repro")->scenario.seed, 3U);
}

TEST_F(Hunting, AnInterruptionKeepsWhatWasFoundEvenBehindASeedThatIsStuck) {
  plan.limits.jobs = 2;
  // Seed 2 never ends. Seed 6 starts once 5 has finished, and interrupts the hunt.
  static volatile std::sig_atomic_t signalled = 0;
  std::signal(SIGUSR1, [](int) { signalled = 1; });
  sabotage(2, [] { pause(); });
  sabotage(6, [] {
    kill(getppid(), SIGUSR1);
    pause();
  });
  interrupted = [] { return signalled != 0; };
  const HuntResult result = hunt_seeds(UINT64_MAX);
  std::signal(SIGUSR1, SIG_DFL);

  EXPECT_TRUE(result.interrupted);
  EXPECT_EQ(result.seeds.size(), 4U);
  EXPECT_EQ(result.failures.at(0).faults_after, 3U);
  EXPECT_TRUE(repros.contains("durability-5"));
}

TEST_F(Hunting, ARerunThatGoesAnotherWayNamesTheFirstEventThatDiffers) {
  // State that leaks from one run into the next: here, into the size of the records.
  plan.simulator = [runs = 0](scenario::Scenario leaky, auto seed, const auto& options) mutable {
    if (seed == 4) leaky.producers[0].size += ++runs;
    return scenario::run(leaky, seed, options);
  };
  plan.recheck = 2;
  const HuntResult result = hunt_seeds(4);
  EXPECT_EQ(result.rechecked, 2U);
  ASSERT_EQ(result.failures.size(), 1U);
  EXPECT_THAT(result.failures[0].seeds, ElementsAre(4));
  EXPECT_THAT(result.failures[0].violation.message,
              testing::MatchesRegex("two runs first differ in event [0-9,]+, .*s on app-1.*"));
}

}  // namespace
}  // namespace faultline::chaos
