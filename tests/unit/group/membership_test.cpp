#include <gmock/gmock.h>

#include "tests/support/test_coordinator.hpp"

namespace faultline::group {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using wire::ErrorCode;

TEST(Membership, MembersThatStartTogetherShareTheFirstGeneration) {
  TestCoordinator group;
  TestMember first, second;
  group.join(first);
  group.run_for(2s);
  group.join(second);
  group.run_for(3s);
  EXPECT_FALSE(first.joined) << "the second member prolongs the initial delay";
  group.run_for(1100ms);
  ASSERT_TRUE(first.joined && second.joined);
  EXPECT_EQ(second.joined->leader, first.id);
  EXPECT_THAT(first.joined->members, SizeIs(2));
  EXPECT_THAT(second.joined->members, IsEmpty());

  group.sync(second);
  group.sync(first);
  EXPECT_FALSE(second.synced) << "the assignment is not stored yet";
  group.run_for(10ms);
  EXPECT_EQ(second.synced.value().assignment.text(), second.id);
  EXPECT_THAT(group.settled, ElementsAre(1));
}

TEST(Membership, OnlyNewerClientsAreSentBackForAnId) {
  TestCoordinator group;
  const auto request = TestCoordinator::join_request({});
  EXPECT_EQ(group.ask(request, 4).error_code, ErrorCode::member_id_required);
  const auto admitted = group.ask(request, 3);
  EXPECT_EQ(admitted.error_code, ErrorCode::none);
  EXPECT_THAT(admitted.member_id, testing::MatchesRegex("client-.{8}-.{4}-.{4}-.{4}-.{12}"));
}

TEST(Membership, BadJoinsAreRefused) {
  TestCoordinator group;
  TestMember member;
  group.form(member);
  const auto refusal = [&](const std::function<void(wire::JoinGroupRequest&)>& change) {
    auto request = TestCoordinator::join_request({});
    change(request);
    return group.ask(request).error_code;
  };
  EXPECT_EQ(refusal([](auto& r) { r.group_id = ""; }), ErrorCode::invalid_group_id);
  EXPECT_EQ(refusal([](auto& r) { r.group_id.resize(40'000); }), ErrorCode::invalid_group_id);
  EXPECT_EQ(refusal([](auto& r) { r.session_timeout_ms = 1s; }),
            ErrorCode::invalid_session_timeout);
  EXPECT_EQ(refusal([](auto& r) { r.member_id = "stranger"; }), ErrorCode::unknown_member_id);
  EXPECT_EQ(refusal([](auto& r) { r.protocol_type = "connect"; }),
            ErrorCode::inconsistent_group_protocol);
  EXPECT_EQ(refusal([](auto& r) { r.protocols[0].name = "other"; }),
            ErrorCode::inconsistent_group_protocol);
  EXPECT_EQ(refusal([](auto& r) { r.group_instance_id.emplace(40'000, 'x'); }),
            ErrorCode::invalid_request);
  EXPECT_EQ(group.state(), "Stable");
}

TEST(Membership, TheProtocolIsChosenByVoteAmongThoseThatAllSupport) {
  TestCoordinator group;
  TestMember leader{.protocols = {"range", "sticky"}};
  TestMember second{.protocols = {"custom", "sticky", "range"}};
  TestMember third{.protocols = {"sticky", "range"}};
  group.form(leader, second, third);
  EXPECT_EQ(group.describe().protocol_data, "sticky");
}

TEST(Membership, AFullGroupTakesNobodyElse) {
  TestCoordinator group({.group_max_size = 1});
  TestMember member;
  group.form(member);
  EXPECT_EQ(group.ask(TestCoordinator::join_request({})).error_code,
            ErrorCode::group_max_size_reached);
  EXPECT_EQ(group.heartbeat(member), ErrorCode::none);
}

TEST(Membership, ASilentMemberIsEvictedWhenItsSessionEnds) {
  TestCoordinator group;
  TestMember alive, silent;
  group.form(silent, alive);
  group.keep_alive(9s, alive);
  EXPECT_EQ(group.state(), "Stable");
  group.keep_alive(2s, alive);
  EXPECT_EQ(group.heartbeat(alive), ErrorCode::rebalance_in_progress);
  group.form(alive);
  EXPECT_EQ(alive.joined->leader, alive.id);
  EXPECT_EQ(group.heartbeat(silent), ErrorCode::unknown_member_id);
}

TEST(Membership, ARebalanceWaitsForABusyMemberUntilItsTimeOut) {
  TestCoordinator group;
  TestMember busy, newcomer;
  group.form(busy);
  group.join(newcomer);
  group.keep_alive(59s, busy);
  EXPECT_FALSE(newcomer.joined);
  group.keep_alive(2s, busy);
  EXPECT_THAT(newcomer.joined.value().members, SizeIs(1));
}

TEST(Membership, ALeaderThatNeverSyncsIsEvictedDespiteItsHeartbeats) {
  TestCoordinator group;
  TestMember leader, follower;
  group.join(leader);
  group.join(follower);
  group.run_for(7s);
  group.sync(follower);
  group.keep_alive(61s, leader);
  EXPECT_EQ(follower.synced.value().error_code, ErrorCode::rebalance_in_progress);
  EXPECT_EQ(group.heartbeat(leader), ErrorCode::unknown_member_id);
}

TEST(Membership, AFollowerThatRepeatsItsJoinStartsNoRebalance) {
  TestCoordinator group;
  TestMember leader, follower;
  group.form(leader, follower);
  group.form(follower);
  EXPECT_EQ(group.rebalances, 1);
  group.join(leader);
  EXPECT_EQ(group.rebalances, 2);
}

TEST(Membership, TheLastToLeaveEmptiesTheGroupForGood) {
  TestCoordinator group;
  TestMember member;
  group.form(member);
  EXPECT_EQ(group.ask(wire::LeaveGroupRequest{"billing", member.id}, 1).error_code,
            ErrorCode::none);
  EXPECT_EQ(group.leave(member), ErrorCode::unknown_member_id);
  group.fail_over();
  EXPECT_EQ(group.state(), "Empty");
}

TEST(Membership, AnAssignmentThatCannotBeStoredIsNeverHandedOut) {
  TestCoordinator group;
  TestMember member;
  group.join(member);
  group.run_for(4s);
  group.journal.fates = {{ErrorCode::not_enough_replicas, false}};
  group.sync(member);
  group.run_for(10ms);
  EXPECT_EQ(member.synced.value().error_code, ErrorCode::coordinator_not_available);
  EXPECT_EQ(group.state(), "PreparingRebalance");
  EXPECT_THAT(group.settled, IsEmpty());
}

TEST(Membership, AStableGroupOutlivesItsCoordinator) {
  TestCoordinator group;
  TestMember leader, follower;
  group.form(leader, follower);
  const auto before = group.describe();
  group.fail_over();
  EXPECT_EQ(group.describe(), before);
  EXPECT_EQ(group.heartbeat(follower), ErrorCode::none);
  group.run_for(11s);
  EXPECT_EQ(group.state(), "Empty");
}

TEST(Membership, ResigningAnswersThoseWhoWaitButAHigherEpochDoesNot) {
  TestCoordinator group;
  TestMember member;
  group.join(member);
  group.coordinator->on_elected(0, LeaderEpoch(1));
  EXPECT_FALSE(member.joined);
  group.coordinator->on_resigned(0);
  EXPECT_EQ(member.joined.value().error_code, ErrorCode::not_coordinator);
  EXPECT_EQ(group.heartbeat(member), ErrorCode::not_coordinator);
}

TEST(StaticMembership, ARestartedLeaderResumesWithoutARebalanceAndFencesItsPast) {
  TestCoordinator group;
  TestMember past{.instance_id = "a"}, other, present{.instance_id = "a"};
  group.form(past, other);
  group.form(present);
  EXPECT_EQ(present.joined->leader, past.id);
  EXPECT_EQ(present.synced->assignment, past.synced->assignment);
  EXPECT_EQ(group.rebalances, 1);
  group.fail_over();
  EXPECT_EQ(group.heartbeat(present), ErrorCode::none);
  EXPECT_EQ(group.heartbeat(past), ErrorCode::fenced_instance_id);
  EXPECT_EQ(group.commit(past, 1), ErrorCode::fenced_instance_id);
}

TEST(StaticMembership, AMemberThatMissesARebalanceKeepsItsPlaceUntilRemoved) {
  TestCoordinator group;
  TestMember busy{.instance_id = "a"}, newcomer;
  group.form(busy);
  group.join(newcomer);
  group.keep_alive(61s, busy);
  EXPECT_THAT(newcomer.joined.value().members, SizeIs(2));
  EXPECT_EQ(group.leave({.instance_id = "a"}), ErrorCode::none);
  EXPECT_THAT(group.describe().members, SizeIs(1));
}

TEST(ListGroups, FiltersByStateInAnyCase) {
  TestCoordinator group;
  TestMember member;
  group.form(member);
  EXPECT_THAT(group.ask(wire::ListGroupsRequest{{"STABLE"}}).groups,
              ElementsAre(wire::ListGroupsResponse::Group{"billing", "consumer", "Stable"}));
  EXPECT_THAT(group.ask(wire::ListGroupsRequest{{"Empty"}}).groups, IsEmpty());
}

}  // namespace
}  // namespace faultline::group
