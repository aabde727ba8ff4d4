#include "core/client/consumer/assignors.hpp"

#include <algorithm>
#include <tuple>

namespace faultline::client {

namespace {

GroupAssignment nothing_for_each(const std::vector<Subscriber>& members) {
  GroupAssignment assignment;
  for (const Subscriber& member : members) assignment.try_emplace(member.member_id);
  return assignment;
}

std::int32_t count_subscribers(const std::vector<Subscriber>& members, const std::string& topic) {
  std::int32_t count = 0;
  for (const Subscriber& member : members) count += member.topics.contains(topic) ? 1 : 0;
  return count;
}

}  // namespace

void sort_subscribers(std::vector<Subscriber>& members) {
  const auto key = [](const Subscriber& member) {
    return std::make_tuple(!member.instance_id, std::cref(member.instance_id),
                           std::cref(member.member_id));
  };
  std::sort(members.begin(), members.end(),
            [&](const Subscriber& a, const Subscriber& b) { return key(a) < key(b); });
}

GroupAssignment assign_range(std::vector<Subscriber> members, const PartitionCounts& topics) {
  sort_subscribers(members);
  GroupAssignment assignment = nothing_for_each(members);
  for (const auto& [topic, count] : topics) {
    std::int32_t waiting = count_subscribers(members, topic);
    std::int32_t next = 0;
    for (const Subscriber& member : members) {
      if (!member.topics.contains(topic)) continue;
      const std::int32_t end = next + (count - next + waiting - 1) / waiting;
      for (; next < end; ++next) assignment[member.member_id].push_back({topic, next});
      --waiting;
    }
  }
  return assignment;
}

GroupAssignment assign_round_robin(std::vector<Subscriber> members, const PartitionCounts& topics) {
  sort_subscribers(members);
  GroupAssignment assignment = nothing_for_each(members);
  std::size_t turn = 0;
  for (const auto& [topic, count] : topics) {
    if (count_subscribers(members, topic) == 0) continue;
    for (std::int32_t partition = 0; partition < count; ++turn) {
      const Subscriber& member = members[turn % members.size()];
      if (member.topics.contains(topic))
        assignment[member.member_id].push_back({topic, partition++});
    }
  }
  return assignment;
}

}  // namespace faultline::client
