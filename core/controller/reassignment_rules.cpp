#include "core/controller/reassignment_rules.hpp"

#include <algorithm>

namespace faultline::controller {
namespace {

BrokerIds without(BrokerIds brokers, const BrokerIds& unwanted) {
  std::erase_if(brokers, [&](BrokerId broker) { return wire::contains(unwanted, broker); });
  return brokers;
}

BrokerIds shared_by(const BrokerIds& brokers, const BrokerIds& others) {
  return without(brokers, without(brokers, others));
}

void set_reassignment(PartitionState& partition, BrokerIds adding, BrokerIds removing) {
  partition.reassignment.reset();
  if (adding.empty() && removing.empty()) return;
  partition.reassignment = {std::move(adding), std::move(removing)};
}

/// Whether the ISR would still have its minimum, among `replication_factor`, without `leaving`.
bool can_spare(const PartitionState& partition, const BrokerIds& leaving,
               std::size_t replication_factor, std::size_t min_insync_replicas) {
  return partition.leader.valid() && without(partition.isr, leaving).size() >=
                                         std::min(min_insync_replicas, replication_factor);
}

bool may_complete(const PartitionState& partition, std::size_t min_insync_replicas) {
  const auto& [adding, removing] = *partition.reassignment;
  const BrokerIds target = target_of(partition);
  const bool caught_up = without(shared_by(target, adding), partition.isr).empty();
  // A replica that stays need not be in sync, unless one that goes is standing in for it.
  const std::size_t in_sync_before = without(partition.isr, adding).size();
  return caught_up && can_spare(partition, removing, target.size(),
                                std::max(min_insync_replicas, in_sync_before));
}

/// A new leader epoch fences all that the leader has heard, or will hear late, from a dropped
/// replica. If that is added again it may be empty, and must not get credit for its former log.
void drop_replicas(PartitionState& partition, const BrokerIds& leaving) {
  if (leaving.empty()) return;
  for (BrokerIds* brokers :
       {&partition.replicas, &partition.isr, &partition.eligible, &partition.struck}) {
    *brokers = without(*brokers, leaving);
  }
  if (!partition.leader.valid()) return;
  if (wire::contains(leaving, partition.leader)) {
    partition.leader = shared_by(partition.replicas, partition.isr).front();
  }
  partition.leader_epoch = partition.leader_epoch.next();
}

}  // namespace

BrokerIds target_of(const PartitionState& partition) {
  if (!partition.reassignment) return partition.replicas;
  return without(partition.replicas, partition.reassignment->removing);
}

BrokerIds origin_of(const PartitionState& partition) {
  if (!partition.reassignment) return partition.replicas;
  return without(partition.replicas, partition.reassignment->adding);
}

PartitionState retarget(PartitionState partition, const BrokerIds& target) {
  const BrokerIds origin = origin_of(partition);
  BrokerIds removing = without(partition.replicas, target);
  partition.replicas = target;
  partition.replicas.insert(partition.replicas.end(), removing.begin(), removing.end());
  set_reassignment(partition, without(partition.replicas, origin), std::move(removing));
  return partition;
}

std::optional<PartitionState> advance_reassignment(const PartitionState& partition,
                                                   std::size_t min_insync_replicas) {
  if (!partition.reassignment) return std::nullopt;
  const auto& [adding, removing] = *partition.reassignment;
  PartitionState next = partition;
  if (may_complete(partition, min_insync_replicas)) {
    drop_replicas(next, removing);
    // The ISR has its minimum, which may be a lower one now, so the watermark will move on.
    next.eligible = next.struck = {};
    next.reassignment.reset();
    return next;
  }
  BrokerIds abandoned = shared_by(adding, removing);
  if (!can_spare(partition, abandoned, partition.replication_factor(), min_insync_replicas)) {
    for (const BrokerIds* trusted : {&partition.isr, &partition.eligible, &partition.struck}) {
      abandoned = without(abandoned, *trusted);
    }
  }
  if (abandoned.empty()) return std::nullopt;
  drop_replicas(next, abandoned);
  set_reassignment(next, without(adding, abandoned), without(removing, abandoned));
  return next;
}

}  // namespace faultline::controller
