#include "core/client/consumer/group_protocol.hpp"

#include <gtest/gtest.h>

namespace faultline::client {
namespace {

using namespace std::string_view_literals;

const std::set<std::string> both_topics{"t0", "t1"};
const PartitionCounts three_each{{"t0", 3}, {"t1", 3}};

TEST(RangeAssignor, GivesTheFirstMemberTheExtraPartitionOfEveryTopic) {
  const GroupAssignment expected{{"a", {{"t0", 0}, {"t0", 1}, {"t1", 0}, {"t1", 1}}},
                                 {"b", {{"t0", 2}, {"t1", 2}}}};
  EXPECT_EQ(assign_range({{"a", {}, both_topics}, {"b", {}, both_topics}}, three_each), expected);
}

TEST(RoundRobinAssignor, DealsAcrossTopicsToStaticMembersFirst) {
  const GroupAssignment expected{{"a", {{"t0", 1}, {"t1", 0}, {"t1", 2}}},
                                 {"b", {{"t0", 0}, {"t0", 2}, {"t1", 1}}}};
  EXPECT_EQ(assign_round_robin({{"a", {}, both_topics}, {"b", "static", both_topics}}, three_each),
            expected);
}

TEST(StickyAssignor, BelievesTheLaterOfTwoClaimsAndNeitherOfTwoAlike) {
  const Subscriber stale{"a", {}, both_topics, {{"t0", 0}}, Generation(1)};
  Subscriber rival{"b", {}, both_topics, {{"t0", 0}}, Generation(2)};
  EXPECT_EQ(assign_cooperative_sticky({stale, rival}, {{"t0", 1}}),
            (GroupAssignment{{"a", {}}, {"b", {{"t0", 0}}}}));
  rival.generation = stale.generation;
  EXPECT_EQ(assign_cooperative_sticky({stale, rival}, {{"t0", 1}}),
            (GroupAssignment{{"a", {}}, {"b", {}}}));
}

TEST(GroupProtocol, AStickySubscriptionIsLaidOutAsJavasIs) {
  const auto offered =
      offer_protocols({AssignmentStrategy::cooperative_sticky},
                      {.topics = {"t"}, .owned = {{"t", 5}}, .generation = Generation(7)});
  EXPECT_EQ(offered.at(0).name, "cooperative-sticky");
  EXPECT_EQ(offered.at(0).metadata.text(),
            "\0\3"                           // version
            "\0\0\0\1\0\1t"                  // topics
            "\0\0\0\4\0\0\0\7"               // user data: the generation
            "\0\0\0\1\0\1t\0\0\0\1\0\0\0\5"  // owned partitions
            "\0\0\0\7"                       // generation
            "\377\377"sv);                   // rack
}

TEST(GroupProtocol, ALeaderReadsOlderSubscriptionsAndSurvivesMalformedOnes) {
  const auto version_1 =
      "\0\1"
      "\0\0\0\1\0\1t"
      "\0\0\0\10\0\0\0\0\0\0\0\7"  // user data: an empty previous assignment, and the generation
      "\0\0\0\1\0\1t\0\0\0\1\0\0\0\5"sv;
  const auto members = read_subscribers({.protocol_name = "cooperative-sticky",
                                         .members = {{"old", {}, Bytes::copy_of(version_1)},
                                                     {"bad", {}, Bytes::copy_of("\0\1junk"sv)}}});
  EXPECT_EQ(members.at(0).owned, (std::vector<TopicPartition>{{"t", 5}}));
  EXPECT_EQ(members.at(0).generation, Generation(7));
  EXPECT_TRUE(members.at(1).topics.empty());
}

}  // namespace
}  // namespace faultline::client
