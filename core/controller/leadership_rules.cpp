#include "core/controller/leadership_rules.hpp"

#include <algorithm>

namespace faultline::controller {
namespace {

using wire::contains;

/// Those of the partition's replicas that `wanted` accepts, in the order of preference.
BrokerIds replicas_where(const PartitionState& partition, auto wanted) {
  BrokerIds chosen;
  for (const BrokerId replica : partition.replicas) {
    if (wanted(replica)) chosen.push_back(replica);
  }
  return chosen;
}

std::optional<BrokerId> first_live(const PartitionState& partition, const BrokerIds& among,
                                   const Roster& roster) {
  for (const BrokerId replica : partition.replicas) {
    if (contains(among, replica) && roster.live(replica)) return replica;
  }
  return std::nullopt;
}

void set_isr(PartitionState& partition, BrokerIds isr, const Rules& rules) {
  if (isr.size() >= rules.min_isr || rules.behaves_like == BehavesLike::kafka_3) {
    partition.eligible.clear();
    partition.struck.clear();
  } else {
    partition.eligible = replicas_where(partition, [&](BrokerId replica) {
      const bool up_to_date =
          contains(partition.isr, replica) || contains(partition.eligible, replica);
      return up_to_date && !contains(isr, replica);
    });
    std::erase_if(partition.struck, [&](BrokerId replica) { return contains(isr, replica); });
  }
  partition.isr = std::move(isr);
}

void evict_from_isr(PartitionState& partition, const Rules& rules, const Roster& roster) {
  BrokerIds staying = partition.isr;
  std::erase_if(staying, [&](BrokerId member) { return !roster.live(member); });
  if (staying.empty()) {
    if (roster.standing(partition.leader) == Standing::stopping) {
      staying = {partition.leader};
    } else if (rules.behaves_like == BehavesLike::kafka_3) {
      // Kafka 3 never empties an ISR: it waits for the last replica standing.
      staying = partition.leader.valid() ? BrokerIds{partition.leader} : partition.isr;
    }
  }
  set_isr(partition, std::move(staying), rules);
}

void strike_unclean(PartitionState& partition, const Roster& roster) {
  const auto unclean = [&](BrokerId broker) {
    return roster.standing(broker) == Standing::unclean;
  };
  std::ranges::copy_if(partition.eligible, std::back_inserter(partition.struck), unclean);
  std::erase_if(partition.eligible, unclean);
}

bool reaches_further(const wire::LogEnd& a, const wire::LogEnd& b) {
  // A log that retention has emptied has no last epoch, but its offset still counts.
  if (a.epoch.valid() && b.epoch.valid() && a.epoch != b.epoch) return a.epoch > b.epoch;
  return a.offset > b.offset;
}

/// Once every struck replica has reported. If any of them lost nothing, neither has the longest.
std::optional<BrokerId> longest_struck_log(const PartitionState& partition, const Roster& roster,
                                           const LogEnds& log_ends) {
  std::optional<BrokerId> longest;
  for (const BrokerId replica : partition.replicas) {
    if (!contains(partition.struck, replica)) continue;
    if (!roster.live(replica) || !log_ends.contains(replica)) return std::nullopt;
    if (!longest || reaches_further(log_ends.at(replica), log_ends.at(*longest))) longest = replica;
  }
  return longest;
}

/// The next leader, or none if the partition has to wait for a replica to return.
std::optional<BrokerId> choose_leader(const PartitionState& partition, const Rules& rules,
                                      const Roster& roster, const LogEnds& log_ends) {
  if (const auto in_sync = first_live(partition, partition.isr, roster)) return in_sync;
  if (const auto eligible = first_live(partition, partition.eligible, roster)) return eligible;
  if (!partition.isr.empty() || !partition.eligible.empty()) return std::nullopt;
  if (rules.behaves_like == BehavesLike::faultline) {
    return longest_struck_log(partition, roster, log_ends);
  }
  return first_live(partition, {partition.last_leader}, roster);
}

/// Every struck replica is back, so a safe election is only waiting for their reports.
bool recovery_is_near(const PartitionState& partition, const Rules& rules, const Roster& roster) {
  return rules.behaves_like == BehavesLike::faultline && partition.eligible.empty() &&
         !partition.struck.empty() && std::ranges::all_of(partition.struck, [&](BrokerId broker) {
           return roster.live(broker);
         });
}

void set_leader(PartitionState& partition, BrokerId leader) {
  if (leader == partition.leader) return;
  partition.last_leader = leader.valid() ? BrokerId() : partition.leader;
  partition.leader = leader;
  partition.leader_epoch = partition.leader_epoch.next();
}

bool keeps_leader(const PartitionState& partition, const Rules& rules, const Roster& roster) {
  const Standing standing = roster.standing(partition.leader);
  if (standing != Standing::live && standing != Standing::stopping) return false;
  const BrokerId preferred = partition.replicas.front();
  if (rules.rebalance && partition.leader != preferred && contains(partition.isr, preferred)) {
    return false;
  }
  return contains(partition.isr, partition.leader);
}

/// Spares the healthy majority of partitions a copy.
bool is_at_rest(const PartitionState& partition, const Rules& rules, const Roster& roster) {
  return partition.eligible.empty() && partition.struck.empty() &&
         std::ranges::all_of(partition.isr, [&](BrokerId member) { return roster.live(member); }) &&
         keeps_leader(partition, rules, roster);
}

}  // namespace

void Roster::add(BrokerId broker, BrokerEpoch epoch, Standing standing) {
  entries_[broker] = {epoch, standing};
}

Standing Roster::standing(BrokerId broker) const {
  const auto found = entries_.find(broker);
  return found == entries_.end() ? Standing::away : found->second.standing;
}

bool Roster::live_as(BrokerId broker, BrokerEpoch epoch) const {
  return live(broker) && entries_.at(broker).epoch == epoch;
}

PartitionState initial_state(std::int32_t index, BrokerIds replicas) {
  return {.index = index,
          .replicas = replicas,
          .leader = replicas.front(),
          .leader_epoch = LeaderEpoch(0),
          .isr = std::move(replicas)};
}

PartitionState consider_proposal(PartitionState partition, const wire::IsrProposal& proposal,
                                 const Rules& rules, const Roster& roster) {
  const auto admissible = [&](BrokerId member) {
    if (contains(partition.isr, member)) return true;
    if (member != proposal.joiner || !contains(partition.replicas, member)) return false;
    if (rules.defect == Defect::stale_isr_expansion) return roster.live(member);
    return roster.live_as(member, proposal.joiner_epoch);
  };
  if (contains(proposal.isr, partition.leader) && std::ranges::all_of(proposal.isr, admissible)) {
    set_isr(partition, proposal.isr, rules);
  }
  return partition;
}

std::optional<Decision> reconsider(const PartitionState& partition, const Rules& rules,
                                   const Roster& roster, const LogEnds& log_ends) {
  if (is_at_rest(partition, rules, roster)) return std::nullopt;

  Decision decision{partition};
  PartitionState& next = decision.state;
  evict_from_isr(next, rules, roster);
  strike_unclean(next, roster);

  if (!keeps_leader(next, rules, roster)) {
    std::optional<BrokerId> leader = choose_leader(next, rules, roster, log_ends);
    if (!leader && rules.unclean_election && !recovery_is_near(next, rules, roster)) {
      leader = first_live(next, next.replicas, roster);
      decision.unclean = leader.has_value();
    }
    if (decision.unclean) next.isr = next.eligible = next.struck = {};
    if (leader && !contains(next.isr, *leader)) set_isr(next, {*leader}, rules);
    set_leader(next, leader.value_or(BrokerId()));
  }
  if (next == partition) return std::nullopt;
  return decision;
}

}  // namespace faultline::controller
