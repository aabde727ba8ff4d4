#pragma once

#include <optional>
#include <vector>

#include "core/runtime/defect.hpp"
#include "core/runtime/time.hpp"
#include "core/wire/cluster.hpp"

namespace faultline::replication {

/// A change of ISR that the controller has not decided yet.
struct Proposal {
  wire::BrokerIds isr;
  BrokerId joiner;
  BrokerEpoch joiner_epoch;
};

/// What a leader knows of its followers during one leader epoch, and what follows from that: where
/// the high watermark may stand, and who should leave or join the ISR. It does no I/O.
class Leadership {
 public:
  Leadership(const wire::PartitionState& state, Offset epoch_start, Instant now,
             Defect defect = Defect::none);

  Offset epoch_start() const { return epoch_start_; }
  const wire::BrokerIds& isr() const { return isr_; }
  const std::optional<Proposal>& proposal() const { return proposal_; }

  /// The controller's word, at a later partition epoch. It closes any proposal.
  void adopt(wire::BrokerIds isr);
  /// Takes in replicas that a reassignment has added. One that removes any ends the epoch.
  void add_followers(const wire::PartitionState& state, Instant now);

  /// Call it before the leader's log grows past `leader_end`.
  void before_append(Offset leader_end, Instant now);
  /// A follower, whose log is known to match the leader's, has asked for what follows `end`.
  void on_fetch(BrokerId id, BrokerEpoch epoch, Offset end, Offset leader_end, Instant now);
  /// What else its fetch says: where its log starts, and whether its throttle has paused it.
  void on_report(BrokerId id, Offset start, bool paused);

  /// Whether it is in the ISR, or about to be. Such a follower is never throttled.
  bool waits_for(BrokerId id) const;
  /// The lowest start among the leader and its followers in `brokers`.
  Offset low_watermark(Offset leader_start, const std::vector<wire::BrokerInfo>& brokers) const;
  /// The in-sync follower in `rack` that holds `offset` and is furthest along, if any (KIP-392).
  BrokerId follower_in(std::string_view rack, Offset offset,
                       const std::vector<wire::BrokerInfo>& brokers) const;

  /// How far the high watermark may go. None while the ISR is under `min_isr`: those who left it
  /// remain eligible to lead only because nothing is committed without them.
  std::optional<Offset> commit_limit(Offset leader_end, std::size_t min_isr) const;

  /// When the slowest follower that holds the watermark back was last caught up, if any does.
  std::optional<Instant> lagging_since(Offset leader_end) const;
  /// Stops waiting for followers that have not caught up since `cutoff`. Returns whether that made
  /// a proposal.
  bool propose_shrink(Offset leader_end, Instant cutoff);
  /// Returns whether it made a proposal. `brokers` is the controller's latest list.
  bool propose_expansion(Offset high_watermark, const std::vector<wire::BrokerInfo>& brokers);

 private:
  struct Follower {
    BrokerId id;
    BrokerEpoch epoch;
    /// None until it fetches.
    Offset end;
    Offset start;
    Instant caught_up_at;
    Instant fetched_at;
    Offset leader_end_at_fetch;
    /// It has fetched since it was last found wanting.
    bool active = false;
    /// It is outside the ISR but keeps pace. The watermark waits for it, or else under steady load
    /// it could never reach the watermark and join.
    bool keeping_pace = false;
  };

  bool holds_watermark(const Follower& follower) const;
  bool may_join_isr(const Follower& follower, const std::vector<wire::BrokerInfo>& brokers) const;

  wire::BrokerIds isr_;
  Offset epoch_start_;
  Defect defect_;
  std::vector<Follower> followers_;
  std::optional<Proposal> proposal_;
};

}  // namespace faultline::replication
