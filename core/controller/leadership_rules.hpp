#pragma once

#include <boost/container/flat_map.hpp>

#include <optional>

#include "core/runtime/defect.hpp"
#include "core/settings/broker_settings.hpp"
#include "core/wire/cluster.hpp"
#include "core/wire/messages/propose_isr.hpp"

/// Who leads a partition and who is in its ISR, as functions of state alone.
namespace faultline::controller {

using wire::BrokerIds;
using wire::PartitionState;

enum class Standing {
  live,
  stopping,  ///< in a controlled shutdown: it keeps only the leaderships that nobody can take
  away,      ///< not registered, or registered anew and still to be treated as having died
  unclean,   ///< registered anew, and its logs may have lost their tails
};

class Roster {
 public:
  void add(BrokerId broker, BrokerEpoch epoch, Standing standing);

  Standing standing(BrokerId broker) const;
  bool live(BrokerId broker) const { return standing(broker) == Standing::live; }
  bool live_as(BrokerId broker, BrokerEpoch epoch) const;

 private:
  struct Entry {
    BrokerEpoch epoch;
    Standing standing;
  };

  boost::container::flat_map<BrokerId, Entry> entries_;
};

struct Rules {
  /// Capped at the replication factor.
  std::size_t min_isr = 1;
  BehavesLike behaves_like = BehavesLike::faultline;
  bool unclean_election = false;
  /// Whether to hand leadership back to the preferred replica.
  bool rebalance = false;
  Defect defect = Defect::none;
};

/// What the struck replicas of an offline partition have reported since it went offline.
using LogEnds = boost::container::flat_map<BrokerId, wire::LogEnd>;

struct Decision {
  /// With the partition epoch still as it was.
  PartitionState state;
  /// The new leader is not known to hold every committed record.
  bool unclean = false;
};

/// The state of a new partition, before anyone is found to be away.
PartitionState initial_state(std::int32_t index, BrokerIds replicas);

/// `partition` with its leader's proposal granted, or unchanged if the joiner is no longer the
/// broker that caught up.
PartitionState consider_proposal(PartitionState partition, const wire::IsrProposal& proposal,
                                 const Rules& rules, const Roster& roster);

/// What has to change now that brokers stand as they do, if anything.
std::optional<Decision> reconsider(const PartitionState& partition, const Rules& rules,
                                   const Roster& roster, const LogEnds& log_ends = {});

}  // namespace faultline::controller
