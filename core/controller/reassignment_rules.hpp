#pragma once

#include "core/controller/leadership_rules.hpp"

/// How a partition moves to other replicas, as functions of state alone. No step leaves a committed
/// record on fewer trusted replicas than the minimum that holds after it.
namespace faultline::controller {

/// Where the partition is heading, preferred leader first.
BrokerIds target_of(const PartitionState& partition);
/// Where it was before the reassignment.
BrokerIds origin_of(const PartitionState& partition);

/// Heads for `target` in place of any earlier one. Heading for the origin cancels. No replica goes
/// yet: one that an earlier target brought in is now both added and removed.
PartitionState retarget(PartitionState partition, const BrokerIds& target);

/// Completes the reassignment if that is safe, and otherwise drops those of an earlier target's
/// replicas that can go. Give it a state that reconsider() has nothing to change in.
std::optional<PartitionState> advance_reassignment(const PartitionState& partition,
                                                   std::size_t min_insync_replicas);

}  // namespace faultline::controller
