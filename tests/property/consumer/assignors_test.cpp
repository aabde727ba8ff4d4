#include "core/client/consumer/assignors.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

namespace faultline::client {
namespace {

using Members = std::vector<Subscriber>;

enum class Subscriptions { alike, mixed };

int below(int bound) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound)); }

PartitionCounts any_topics() {
  PartitionCounts topics;
  for (int topic = below(4); topic >= 0; --topic) topics["t" + std::to_string(topic)] = below(9);
  return topics;
}

/// Most partitions have an owner, however unevenly, and whether or not it still subscribes.
Members any_members(const PartitionCounts& topics, Subscriptions subscriptions) {
  Members members(1 + below(6));
  for (int number = 0; Subscriber & member : members) {
    member.member_id = "m" + std::to_string(number++);
    if (below(3) == 0) member.instance_id = "i" + std::to_string(9 - number);
    for (const auto& [topic, count] : topics) {
      if (subscriptions == Subscriptions::alike || below(2) == 0) member.topics.insert(topic);
    }
  }
  const int owners = 1 + below(static_cast<int>(members.size()));
  for (const auto& [topic, count] : topics) {
    for (int index = 0; index < count; ++index) {
      if (below(5) > 0) members[below(owners)].owned.push_back({topic, index});
    }
  }
  return members;
}

bool has(const std::vector<TopicPartition>& partitions, const TopicPartition& partition) {
  return std::find(partitions.begin(), partitions.end(), partition) != partitions.end();
}

Members after(Members members, const GroupAssignment& assignment) {
  for (Subscriber& member : members) member.owned = assignment.at(member.member_id);
  return members;
}

GroupAssignment sticky_in_two_rounds(Members members, const PartitionCounts& topics) {
  const GroupAssignment first = assign_cooperative_sticky(members, topics);
  return assign_cooperative_sticky(after(std::move(members), first), topics);
}

std::ptrdiff_t spread(const GroupAssignment& assignment) {
  std::set<std::ptrdiff_t> loads;
  for (const auto& [member, partitions] : assignment) loads.insert(std::ssize(partitions));
  return *loads.rbegin() - *loads.begin();
}

RC_GTEST_PROP(Assignors, GiveEachWantedPartitionToOneSubscriberWhateverTheMembersOrder, ()) {
  const PartitionCounts topics = any_topics();
  const Members members = any_members(topics, Subscriptions::mixed);
  for (const auto assign : {assign_range, assign_round_robin, sticky_in_two_rounds}) {
    const GroupAssignment assignment = assign(members, topics);
    std::set<TopicPartition> wanted;
    std::set<TopicPartition> given;
    for (const Subscriber& member : members) {
      for (const std::string& topic : member.topics) {
        for (int index = 0; index < topics.at(topic); ++index) wanted.insert({topic, index});
      }
      for (const TopicPartition& partition : assignment.at(member.member_id)) {
        const bool first_owner = given.insert(partition).second;
        RC_ASSERT(first_owner && member.topics.contains(partition.topic));
      }
    }
    RC_ASSERT(given == wanted);
    RC_ASSERT(assign({members.rbegin(), members.rend()}, topics) == assignment);
  }
}

RC_GTEST_PROP(Assignors, AreEvenAmongMembersThatSubscribeAlike, ()) {
  const PartitionCounts topics = any_topics();
  const Members members = any_members(topics, Subscriptions::alike);
  RC_ASSERT(spread(assign_round_robin(members, topics)) <= 1);
  RC_ASSERT(spread(sticky_in_two_rounds(members, topics)) <= 1);
  RC_ASSERT(spread(assign_range(members, {*topics.begin()})) <= 1);
}

RC_GTEST_PROP(StickyAssignor, LeavesNoPartitionThatALighterSubscriberCouldTake, ()) {
  const PartitionCounts topics = any_topics();
  const Members before = any_members(topics, Subscriptions::mixed);
  const Members members = after(before, sticky_in_two_rounds(before, topics));
  for (const Subscriber& owner : members) {
    for (const TopicPartition& partition : owner.owned) {
      for (const Subscriber& other : members) {
        RC_ASSERT(!other.topics.contains(partition.topic) ||
                  other.owned.size() + 1 >= owner.owned.size());
      }
    }
  }
}

RC_GTEST_PROP(StickyAssignor, MovesNoMoreThanEvennessDemands, ()) {
  const PartitionCounts topics = any_topics();
  const Members members = any_members(topics, Subscriptions::alike);
  const GroupAssignment assignment = sticky_in_two_rounds(members, topics);
  std::size_t total = 0;
  for (const auto& [topic, count] : topics) total += count;
  const std::size_t share = total / members.size();
  std::size_t extras = total % members.size();
  std::size_t could_stay = 0;
  std::size_t stayed = 0;
  for (const Subscriber& member : members) {
    const bool gets_extra = member.owned.size() > share && extras > 0;
    if (gets_extra) --extras;
    could_stay += std::min(member.owned.size(), share + (gets_extra ? 1 : 0));
    for (const auto& partition : member.owned)
      stayed += has(assignment.at(member.member_id), partition) ? 1 : 0;
  }
  RC_ASSERT(stayed == could_stay);
}

RC_GTEST_PROP(StickyAssignor, NeverHandsOverAnOwnedPartitionInOneStep, ()) {
  const PartitionCounts topics = any_topics();
  const Members members = any_members(topics, Subscriptions::mixed);
  for (const auto& [member_id, partitions] : assign_cooperative_sticky(members, topics)) {
    for (const Subscriber& other : members) {
      if (other.member_id == member_id) continue;
      for (const TopicPartition& partition : partitions) RC_ASSERT(!has(other.owned, partition));
    }
  }
}

RC_GTEST_PROP(StickyAssignor, RevokesNothingInTheSecondRound, ()) {
  const PartitionCounts topics = any_topics();
  const Members before = any_members(topics, Subscriptions::mixed);
  const Members members = after(before, assign_cooperative_sticky(before, topics));
  const GroupAssignment second = assign_cooperative_sticky(members, topics);
  for (const Subscriber& member : members) {
    for (const auto& partition : member.owned)
      RC_ASSERT(has(second.at(member.member_id), partition));
  }
}

}  // namespace
}  // namespace faultline::client
