#include "core/controller/plan.hpp"

#include <gmock/gmock.h>

#include "core/controller/courier.hpp"
#include "core/controller/orders.hpp"
#include "core/controller/znodes.hpp"

namespace faultline::controller {
namespace {

class Planning : public testing::Test {
 public:
  Planning() {
    for (const int id : {1, 2, 3}) registers(id, BrokerEpoch(id));
    converge();
  }

  void registers(int id, BrokerEpoch epoch, BrokerEpoch intact_since = {}) {
    view.registrations[BrokerId(id)] = {{.id = BrokerId(id), .epoch = epoch}, intact_since};
  }
  Result<Topic, Refusal> design(const wire::CreateTopicsRequest::Topic& wanted) {
    return design_topic(wanted, known_brokers(view, requests), {}, random);
  }
  void create(const std::string& name, int partitions, std::int16_t replication_factor) {
    requests.topics_to_create[name] = *design({name, partitions, replication_factor});
  }
  bool step() {
    const Plan plan = make_plan(view, requests, BehavesLike::faultline);
    apply(plan, view, requests);
    return !plan.empty();
  }
  int converge() {
    int steps = 0;
    while (step()) ++steps;
    return steps;
  }
  const PartitionState& first_partition() { return view.topics.at("t").partitions[0].state; }

  View view;
  Requests requests;
  Random random{1};
};

TEST_F(Planning, ARestartBetweenTwoLooksIsADeathAndABirth) {
  create("t", 1, 1);
  converge();
  const BrokerId only = first_partition().leader;
  registers(only.value, BrokerEpoch(50), BrokerEpoch(only.value));
  converge();
  EXPECT_EQ(first_partition().leader, only);
  EXPECT_EQ(first_partition().leader_epoch, LeaderEpoch(2));
}

TEST_F(Planning, ACleanStopDoesNotHideAnUncleanOneThatNoControllerSaw) {
  create("t", 1, 1);
  converge();
  const BrokerId only = first_partition().leader;
  registers(only.value, BrokerEpoch(60), BrokerEpoch(50));
  converge();
  EXPECT_THAT(first_partition().struck, testing::ElementsAre(only));
}

TEST_F(Planning, ABrokerIsHandledOnlyAfterEveryPartitionHasDroppedIt) {
  create("t", 1200, 3);
  converge();
  registers(1, BrokerEpoch(50));
  while (view.handled.at(BrokerId(1)) != BrokerEpoch(50)) ASSERT_TRUE(step());
  for (const auto& partition : view.topics.at("t").partitions) {
    ASSERT_FALSE(wire::contains(partition.state.isr, BrokerId(1)));
  }
}

TEST_F(Planning, ARefusedProposalStillMovesThePartitionEpoch) {
  create("t", 1, 3);
  converge();
  const PartitionState before = first_partition();
  requests.proposals[{"t", 0}] = {.topic_id = view.topics.at("t").id,
                                  .partition_epoch = before.partition_epoch,
                                  .isr = {BrokerId(9)}};
  EXPECT_EQ(converge(), 1);
  EXPECT_EQ(first_partition().isr, before.isr);
  EXPECT_EQ(first_partition().partition_epoch, before.partition_epoch.next());
}

TEST_F(Planning, BrokersHearOfALargeTopicOnlyOnceItIsWhole) {
  create("t", 1200, 1);
  step();
  step();
  const Revision told = view.revision;
  EXPECT_THAT(changes_since(0, view).topics, testing::IsEmpty());
  converge();
  EXPECT_EQ(changes_since(told, view).topics.at(0).partitions.size(), 1200U);

  requests.topics_to_delete.insert("t");
  EXPECT_EQ(converge(), 4);
  EXPECT_TRUE(view.topics.empty());
  EXPECT_TRUE(changes_since(told, view).whole);
}

TEST_F(Planning, ALowerMinimumIsWrittenOnlyOnceNoStaleReplicaIsEligible) {
  create("t", 1200, 3);
  requests.topics_to_create.at("t").settings.min_insync_replicas = 3;
  converge();
  view.registrations.erase(BrokerId(3));
  converge();
  ASSERT_THAT(first_partition().eligible, testing::ElementsAre(BrokerId(3)));

  requests.configs["t"] = {{{"min.insync.replicas", "2"}}, {.min_insync_replicas = 2}};
  while (view.topics.at("t").config.empty()) ASSERT_TRUE(step());
  for (const auto& partition : view.topics.at("t").partitions) {
    ASSERT_THAT(partition.state.eligible, testing::IsEmpty());
  }
}

TEST_F(Planning, SettingsThatArriveDuringAWriteAreNotLost) {
  create("t", 1, 1);
  converge();
  requests.configs["t"] = {{{"retention.ms", "1"}}};
  const Plan plan = make_plan(view, requests, BehavesLike::faultline);
  requests.configs["t"] = {{{"retention.ms", "2"}}};
  apply(plan, view, requests);
  EXPECT_EQ(converge(), 1);
  EXPECT_EQ(view.topics.at("t").config.at("retention.ms"), "2");
}

TEST_F(Planning, BadTopicsGetKafkasErrors) {
  using wire::ErrorCode;
  EXPECT_EQ(design({"a b"}).error().code, ErrorCode::invalid_topic_exception);
  EXPECT_EQ(design({"t", 0}).error().code, ErrorCode::invalid_partitions);
  EXPECT_EQ(design({"t", 1, 4}).error().code, ErrorCode::invalid_replication_factor);
  EXPECT_EQ(design({"t", INT32_MAX, 1}).error().code, ErrorCode::policy_violation);
  EXPECT_EQ(design({.name = "t", .configs = {{"retention.ms", "soon"}}}).error().code,
            ErrorCode::invalid_config);
  EXPECT_EQ(design({.name = "t", .assignments = {{1, {BrokerId(1)}}}}).error().code,
            ErrorCode::invalid_replica_assignment);
}

TEST_F(Planning, ZnodesReadBackAsWrittenAndGarbageIsRefused) {
  PartitionState state = initial_state(4, {BrokerId(1), BrokerId(2), BrokerId(3)});
  state.eligible = {BrokerId(2)};
  state.struck = {BrokerId(3)};
  state.last_leader = BrokerId(1);
  const std::string text = znode::format_state(state, ControllerEpoch(1));
  EXPECT_EQ(znode::parse_state(text, {.index = 4, .replicas = state.replicas}), state);
  EXPECT_EQ(znode::parse_state(R"({"leader": "one"})", {}), std::nullopt);

  const Topic topic = *design({"t", 11, 2});
  const auto read = znode::parse_topic(znode::format_topic(topic));
  ASSERT_TRUE(read);
  EXPECT_EQ(read->id, topic.id);
  EXPECT_EQ(read->partitions.at(10).state, topic.partitions.at(10).state);
}

TEST_F(Planning, ASettledControllerLooksOnlyWhereARequestPoints) {
  create("t", 2, 3);
  converge();
  requests.settle();
  view.registrations.erase(BrokerId(1));
  requests.focus.partitions.insert({"t", 1});
  const Plan plan = make_plan(view, requests, BehavesLike::faultline);
  ASSERT_EQ(plan.partitions.size(), 1U);
  EXPECT_EQ(plan.partitions[0].decision.state.index, 1);
}

TEST_F(Planning, ATopicKeepsItsOldPartitionsUntilAllNewOnesHaveStates) {
  create("t", 2, 1);
  converge();
  ASSERT_FALSE(order_partitions({"t", 700}, false, view, requests));
  step();
  step();
  EXPECT_EQ(changes_since(0, view).topics.at(0).partitions.size(), 2U);
  EXPECT_EQ(znode::parse_topic(znode::format_topic(view.topics.at("t"))).value().grown_from, 2U);
  const Revision told = view.revision;
  converge();
  EXPECT_EQ(changes_since(told, view).topics.at(0).partitions.size(), 700U);
}

TEST_F(Planning, AReassignmentOfTheLargestTopicIsRefusedWhereItsZnodeIsFull) {
  create("t", 20'000, 1);
  converge();
  wire::AlterPartitionReassignmentsRequest::Topic wanted{"t"};
  for (int id = 1000; id < 1003; ++id) registers(id, BrokerEpoch(id));
  converge();
  for (int index = 0; index < 20'000; ++index) {
    wanted.partitions.push_back({index, {{BrokerId(1000), BrokerId(1001), BrokerId(1002)}}});
  }
  const auto verdicts = order_reassignments(wanted, view, requests);
  EXPECT_FALSE(verdicts.front());
  EXPECT_EQ(verdicts.back().value().code, wire::ErrorCode::policy_violation);
  converge();
  EXPECT_LE(znode::format_topic(view.topics.at("t")).size(), znode::max_assignment_size);
}

}  // namespace
}  // namespace faultline::controller
