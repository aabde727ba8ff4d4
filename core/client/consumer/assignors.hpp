#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"

/// How a group's leader shares out partitions. The order of `members` makes no difference.
namespace faultline::client {

struct Subscriber {
  std::string member_id;
  std::optional<std::string> instance_id;
  std::set<std::string> topics;
  /// What it still reads, and since which generation. Only a cooperative member keeps any.
  std::vector<TopicPartition> owned;
  Generation generation;
};

using PartitionCounts = std::map<std::string, std::int32_t>;

/// Every member's id, with its partitions in order.
using GroupAssignment = std::map<std::string, std::vector<TopicPartition>>;

/// Cuts each topic into runs of partitions, one for each subscriber. The first get any extra.
GroupAssignment assign_range(std::vector<Subscriber> members, const PartitionCounts& topics);

/// Deals out all partitions in turn, passing over members that do not subscribe.
GroupAssignment assign_round_robin(std::vector<Subscriber> members, const PartitionCounts& topics);

/// As even as the subscriptions allow, and otherwise leaves partitions where they are. A partition
/// that has to move goes to nobody: its owner gives it up and joins again, and the next rebalance
/// hands it over and moves nothing else (KIP-429).
GroupAssignment assign_cooperative_sticky(std::vector<Subscriber> members,
                                          const PartitionCounts& topics);

/// Static members first, by instance id, so that they keep their partitions through a restart.
void sort_subscribers(std::vector<Subscriber>& members);

}  // namespace faultline::client
