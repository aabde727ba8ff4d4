#include "chaos/compare/grid.hpp"

#include <gmock/gmock.h>

#include "chaos/compare/shared_faults.hpp"
#include "chaos/plan.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view stormy = R"({
  "duration": "5m",
  "topics": {"orders": {"partitions": 2, "replication_factor": 3}},
  "producers": {"app": {"config": {"enable.idempotence": true}}},
  "faults": [{"at": "1s", "for": "1s", "kind": "kill", "target": "leader:orders-1"}],
  "chaos": {"every": "10s", "aimed": 0.3}})";

Result<Grid, scenario::LoadError> grid_of(const std::vector<std::string>& options) {
  const auto axes = parse_axes(options);
  if (!axes) return axes.error();
  return load_grid(stormy, "stormy.json", {}, *axes);
}

std::string objection_to(const std::vector<std::string>& options) {
  const auto grid = grid_of(options);
  return grid ? "accepted" : grid.error().message;
}

std::vector<std::string> obstacles_in(const std::vector<std::string>& options) {
  const auto grid = grid_of(options);
  std::vector<std::string> obstacles;
  for (const Combination& each : grid->combinations) obstacles.push_back(each.obstacle);
  return obstacles;
}

TEST(Axes, ACommaInQuotesOrBracketsIsPartOfItsValueAndARepeatedKeyAddsValues) {
  const auto axes = parse_axes({R"(a = "x,\",y", [1,[2,3]],{"b":"],"})", "c=1", "a=d=e"});
  ASSERT_EQ(axes->size(), 2U);
  EXPECT_THAT(axes->at(0).values, ElementsAre(R"("x,\",y")", "[1,[2,3]]", R"({"b":"],"})", "d=e"));
}

TEST(Axes, MistakesAreNamed) {
  EXPECT_THAT(objection_to({"acks"}), HasSubstr("expected KEY=V1,V2"));
  EXPECT_THAT(objection_to({"acks=1,"}), HasSubstr("a value is missing"));
  EXPECT_THAT(objection_to({"acks=1", "acks=1"}), HasSubstr("given twice"));
  EXPECT_THAT(objection_to({"faults=[1,2"}), HasSubstr("left open"));
  EXPECT_THAT(objection_to({"seed=1,2"}), HasSubstr("--seeds"));
}

TEST(Axes, TheLimitIsOnTheProduct) {
  const std::string ten = "=0,1,2,3,4,5,6,7,8,9";
  EXPECT_TRUE(parse_axes({"a" + ten, "b" + ten, "c" + ten}));
  EXPECT_THAT(objection_to({"a" + ten, "b" + ten, "c" + ten, "a=10"}), HasSubstr("limit of 1000"));
}

TEST(Grids, ACombinationThatClashesIsSkippedWithItsReason) {
  EXPECT_THAT(obstacles_in({"brokers=2,3", "replication_factor=2,3"}),
              ElementsAre("", HasSubstr("--vary replication_factor=3"), "", ""));
}

TEST(Grids, SoIsAValueThatClashesWithTheScenario) {
  EXPECT_THAT(obstacles_in({"replication_factor=3,5"}), ElementsAre("", HasSubstr("brokers")));
  EXPECT_THAT(obstacles_in({"partitions=1,2"}), ElementsAre(HasSubstr("orders-1"), ""));
  EXPECT_THAT(obstacles_in({"acks=1,all"}), ElementsAre(HasSubstr("idempotence"), ""));
}

TEST(Grids, AMistypedKeyOrAValueThatIsWrongInItselfIsBadInput) {
  EXPECT_THAT(objection_to({"partitons=2,3"}), HasSubstr("partitions"));
  EXPECT_THAT(objection_to({"topics.orders.config.retension.ms=1,2"}), HasSubstr("retention.ms"));
  EXPECT_THAT(objection_to({"brokers=1,3", "acks=all,most"}), HasSubstr("--vary acks=most"));
  EXPECT_THAT(objection_to({"partitions=2,0"}), HasSubstr("--vary partitions=0"));
  EXPECT_THAT(objection_to({"replication_factor=4,5"}), HasSubstr("brokers"));
}

SharedFaults shared_by(const Grid& grid) {
  SharedFaults shared;
  for (const Combination& each : grid.combinations) shared.add(each.loaded->scenario);
  return shared;
}

TEST(SharedFaultPlans, AreTheSameThoughEachClusterWouldDrawItsOwnAndTheyReplay) {
  const auto grid = grid_of({"brokers=6,3", "zookeepers=1,3", "replication_factor=1,3",
                             "zookeeper.session.timeout.ms=6000,18000"});
  const SharedFaults shared = shared_by(*grid);
  EXPECT_EQ(shared.families(), 1U);
  const scenario::Scenario& first = grid->combinations[0].loaded->scenario;
  const auto faults = shared.planned(first, 7).faults;
  EXPECT_GT(faults.size(), 10U);
  EXPECT_NE(plan_faults(first, 7).faults, faults);
  EXPECT_NE(shared.planned(first, 8).faults, faults);
  for (const Combination& each : grid->combinations) {
    const scenario::Scenario planned = shared.planned(each.loaded->scenario, 7);
    EXPECT_EQ(planned.faults, faults);
    const auto replayed = scenario::load(stormy, "stormy.json", planned.overrides);
    ASSERT_TRUE(replayed) << replayed.error().message;
    EXPECT_EQ(scenario::on_one_line(scenario::to_json(plan_faults(replayed->scenario, 7).faults)),
              scenario::on_one_line(scenario::to_json(faults)));
  }
}

TEST(SharedFaultPlans, DifferOnlyWhereTheFaultsThemselvesAreVaried) {
  EXPECT_EQ(shared_by(*grid_of({"chaos.every=5s,20s", "brokers=3,4"})).families(), 2U);
  EXPECT_EQ(shared_by(*grid_of({"faults[0].for=1s,2s,3s"})).families(), 3U);
}

}  // namespace
}  // namespace faultline::chaos
