#include <gmock/gmock.h>

#include "tests/support/test_coordinator.hpp"

namespace faultline::group {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using wire::ErrorCode;

const GroupSettings short_retention{.offsets_retention = 60s,
                                    .offsets_retention_check_interval = 1s};

ErrorCode delete_group(TestCoordinator& group) {
  return group.ask(wire::DeleteGroupsRequest{{"billing"}}).results.at(0).error_code;
}

TEST(Offsets, NothingCommittedIsNoError) {
  TestCoordinator group;
  EXPECT_EQ(group.fetch(), wire::OffsetFetchResponse::Partition());
}

TEST(Offsets, ACommitIsServedOnlyOnceItIsInTheJournalAndThenOutlivesTheCoordinator) {
  TestCoordinator group;
  auto request = TestCoordinator::commit_request({}, 7);
  request.topics[0].partitions[0] = {0, Offset(7), LeaderEpoch(3), "note"};
  bool answered = false;
  group.send<wire::OffsetCommitRequest, wire::OffsetCommitResponse>(
      request, [&](const auto&) { answered = true; });
  EXPECT_EQ(group.committed(), -1);
  EXPECT_FALSE(answered);
  group.run_for(10ms);
  EXPECT_TRUE(answered);
  group.fail_over();
  const wire::OffsetFetchResponse::Partition stored{0, Offset(7), LeaderEpoch(3), "note"};
  EXPECT_EQ(group.fetch(), stored);
  EXPECT_THAT(group.ask(wire::OffsetFetchRequest{"billing"}).topics.at(0).partitions,
              ElementsAre(stored));
}

TEST(Offsets, OnlyTheCurrentGenerationCommits) {
  TestCoordinator group;
  TestMember member, newcomer;
  EXPECT_EQ(group.commit({.id = "zombie", .generation = Generation(4)}, 1),
            ErrorCode::illegal_generation);
  group.form(member);
  EXPECT_EQ(group.commit({}, 2), ErrorCode::unknown_member_id);

  group.join(newcomer);
  EXPECT_EQ(group.commit(member, 3), ErrorCode::none) << "while the rebalance is being prepared";
  const TestMember past = member;
  group.join(member);
  EXPECT_EQ(group.commit(member, 4), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(group.commit(past, 5), ErrorCode::illegal_generation);
  EXPECT_EQ(group.committed(), 3);
}

TEST(Offsets, BadPartitionsFailAlone) {
  TestCoordinator group;
  auto request = TestCoordinator::commit_request({}, 7);
  request.topics.push_back({"missing", {{}}});
  request.topics.push_back({"refunds", {{.committed_metadata = std::string(4097, 'x')}}});
  const auto response = group.ask(request);
  EXPECT_EQ(response.topics[1].partitions[0].error_code, ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(response.topics[2].partitions[0].error_code, ErrorCode::offset_metadata_too_large);
  EXPECT_EQ(group.committed(), 7);
}

TEST(Offsets, AppendErrorsBecomeOnesThatAConsumerActsOn) {
  TestCoordinator group;
  const auto told = [&](ErrorCode error) {
    group.journal.fates = {{error, false}};
    return group.commit({}, 1);
  };
  EXPECT_EQ(told(ErrorCode::not_enough_replicas), ErrorCode::coordinator_not_available);
  EXPECT_EQ(told(ErrorCode::not_leader_or_follower), ErrorCode::not_coordinator);
  EXPECT_EQ(told(ErrorCode::message_too_large), ErrorCode::invalid_commit_offset_size);
  EXPECT_EQ(told(ErrorCode::request_timed_out), ErrorCode::request_timed_out);
  EXPECT_EQ(group.committed(), -1);
}

TEST(Offsets, CommitsApplyInLogOrderWhicheverEndsFirst) {
  TestCoordinator group;
  group.journal.fates = {{.delay = 1s}};
  group.send<wire::OffsetCommitRequest, wire::OffsetCommitResponse>(
      TestCoordinator::commit_request({}, 1), [](const auto&) {});
  group.commit({}, 2);
  group.run_for(2s);
  EXPECT_EQ(group.committed(), 2);
}

TEST(Offsets, NoneIsServedUntilTheWholeJournalHasBeenRead) {
  TestCoordinator group;
  group.commit({}, 7);
  group.journal.read_error = ErrorCode::kafka_storage_error;
  group.fail_over();
  EXPECT_EQ(group.fetch().error_code, ErrorCode::coordinator_load_in_progress);
  EXPECT_EQ(group.heartbeat({.id = "member"}), ErrorCode::none);
  group.journal.read_error.reset();
  group.run_for(1s);
  EXPECT_EQ(group.committed(), 7);
}

TEST(Retention, CountsFromWhenTheGroupEmptied) {
  TestCoordinator group(short_retention);
  TestMember member;
  group.form(member);
  group.commit(member, 7);
  group.keep_alive(100s, member);
  group.leave(member);
  group.run_for(30s);
  group.fail_over();
  group.run_for(28s);
  EXPECT_EQ(group.committed(), 7);
  group.run_for(4s);
  EXPECT_THAT(group.expired, ElementsAre("orders"));
  EXPECT_EQ(group.state(), "Dead");
  group.fail_over();
  EXPECT_EQ(group.state(), "Dead");
}

TEST(Retention, AnActiveGroupLosesOnlyTopicsThatItNoLongerReads) {
  TestCoordinator group(short_retention);
  TestMember member;
  group.form(member);
  group.commit(member, 7);
  group.commit(member, 8, "refunds");
  group.keep_alive(62s, member);
  EXPECT_EQ(group.committed(), 7);
  EXPECT_EQ(group.committed("refunds"), -1);
}

TEST(Retention, WithoutMembersEachOffsetHasItsOwnTime) {
  TestCoordinator group(short_retention);
  group.commit({}, 7);
  auto chosen = TestCoordinator::commit_request({}, 8, "refunds");
  chosen.retention_time_ms = 90s;
  group.commit(chosen);
  group.fail_over();
  group.run_for(62s);
  EXPECT_THAT(group.expired, ElementsAre("orders"));
  group.run_for(30s);
  EXPECT_THAT(group.expired, ElementsAre("orders", "refunds"));
}

TEST(Deletion, TakesAnEmptyGroupWithEvenTheCommitsThatTimedOut) {
  TestCoordinator group;
  TestMember member;
  EXPECT_EQ(delete_group(group), ErrorCode::group_id_not_found);
  group.form(member);
  group.commit(member, 7);
  group.journal.fates = {{ErrorCode::request_timed_out, true}};
  group.commit(member, 8, "refunds");
  EXPECT_EQ(delete_group(group), ErrorCode::non_empty_group);
  group.leave(member);
  EXPECT_EQ(delete_group(group), ErrorCode::none);
  EXPECT_EQ(group.state(), "Dead");
  group.fail_over();
  EXPECT_THAT(group.ask(wire::ListGroupsRequest{}).groups, IsEmpty());
}

TEST(Deletion, ThatCannotBeWrittenChangesNothing) {
  TestCoordinator group;
  group.commit({}, 7);
  group.journal.fates = {{ErrorCode::not_enough_replicas, false}};
  EXPECT_EQ(delete_group(group), ErrorCode::coordinator_not_available);
  EXPECT_EQ(group.committed(), 7);
}

TEST(Deletion, SparesTheOffsetsOfSubscribedTopics) {
  TestCoordinator group;
  TestMember member;
  group.form(member);
  group.commit(member, 7);
  group.commit(member, 8, "refunds");
  const auto response =
      group.ask(wire::OffsetDeleteRequest{"billing", {{"orders", {0}}, {"refunds", {0}}}});
  EXPECT_EQ(response.topics[0].partitions[0].error_code, ErrorCode::group_subscribed_to_topic);
  group.fail_over();
  EXPECT_EQ(group.committed(), 7);
  EXPECT_EQ(group.committed("refunds"), -1);
}

}  // namespace
}  // namespace faultline::group
