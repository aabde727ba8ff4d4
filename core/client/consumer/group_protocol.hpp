#pragma once

#include <vector>

#include "core/client/consumer/assignors.hpp"
#include "core/settings/consumer_settings.hpp"
#include "core/wire/messages/consumer_protocol.hpp"
#include "core/wire/messages/join_group.hpp"
#include "core/wire/messages/sync_group.hpp"

/// The assignors on the wire, where the Java client's and librdkafka's have to understand them.
namespace faultline::client {

/// Whether a member keeps its partitions through a rebalance. It may only if every strategy that
/// the group could choose from `strategies` allows for that.
bool is_cooperative(const std::vector<AssignmentStrategy>& strategies);

/// What a member offers in JoinGroup. Its ids are not used.
std::vector<wire::JoinGroupRequest::Protocol> offer_protocols(
    const std::vector<AssignmentStrategy>& strategies, const Subscriber& self);

/// The members as their leader reads them. One whose subscription is malformed has no topics.
std::vector<Subscriber> read_subscribers(const wire::JoinGroupResponse& joined);

/// What the leader sends in SyncGroup. None if the group's protocol is not the name of a strategy.
std::optional<std::vector<wire::SyncGroupRequest::Assignment>> make_assignments(
    const wire::JoinGroupResponse& joined, std::vector<Subscriber> members,
    const PartitionCounts& topics);

/// Whether the leader has held a partition back, and waits for this member to give it up and join
/// again. A static member that has restarted since then has no other way to know.
bool asks_to_rejoin(const wire::ConsumerAssignment& assignment);

/// What the leader shared out, as it noted in its own assignment. Empty for any other member. If
/// the leader is static and restarts, this is how it goes on watching for new partitions.
PartitionCounts counts_behind(const wire::ConsumerAssignment& assignment);

}  // namespace faultline::client
