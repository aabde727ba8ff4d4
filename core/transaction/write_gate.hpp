#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/replication/replicas.hpp"
#include "core/transaction/peers.hpp"
#include "core/wire/messages/confirm_writes.hpp"
#include "core/wire/messages/write_txn_markers.hpp"

namespace faultline::transaction {

/// A batch that a transaction wants to append to a partition.
struct Claim {
  TopicPartition partition;
  wire::ProducerStamp producer;
};

/// Keeps requests that arrive late out of the logs that this broker leads.
///
/// A write that came after its transaction's marker would open a transaction that no coordinator
/// knows of, and so none ends. The first write of a transaction to a partition therefore has to be
/// confirmed by the coordinator, with no marker landing before the append (KIP-890).
class WriteGate {
 public:
  /// For each claim, in order: none, a retriable error if nobody could say, or the refusal.
  using Verdicts = std::vector<wire::ErrorCode>;

  /// `settings` and `replicas` have to outlive it.
  WriteGate(Runtime& runtime, const BrokerSettings& settings, replication::Replicas& replicas);

  /// `done` may run inside the call. The verdicts hold only while it runs, so it has to append at
  /// once. A partition that does not lead here passes, for the append to refuse.
  void admit(std::string transactional_id, std::vector<Claim> claims, Callback<Verdicts> done);

  /// False for a request of markers that a later one from the same broker has overtaken. Its
  /// sender has had them written since, and they could now end the wrong transactions.
  bool admit(const wire::MarkerSerial& serial);

 private:
  /// What a confirmation is good for: it lapses when either changes.
  struct Guard {
    LeaderEpoch leader_epoch;
    Offset last_marker;

    bool operator==(const Guard&) const = default;
  };

  struct Inquiry {
    std::string transactional_id;
    std::vector<Claim> claims;
    Callback<Verdicts> done;
    Verdicts verdicts;
    /// For each claim, as it was when the coordinator was last asked.
    std::vector<std::optional<Guard>> guards;
  };

  /// A producer's first batch for a log, which was told to try again.
  struct PutOff {
    wire::ProducerStamp first;
    Instant until;
  };

  void review(const std::shared_ptr<Inquiry>& inquiry);
  bool must_ask(Inquiry& inquiry, std::size_t index);
  void ask(const std::shared_ptr<Inquiry>& inquiry, std::vector<std::size_t> asked);
  wire::ErrorCode judge(const Claim& claim, wire::ErrorCode answer, LeaderEpoch coordinator_epoch);
  void conclude(Inquiry& inquiry);
  wire::ErrorCode keep_in_sequence(const Claim& claim, wire::ErrorCode verdict);
  const log::ProducerTable::Producer* known_producer(const Claim& claim);

  Runtime& runtime_;
  const BrokerSettings& settings_;
  replication::Replicas& replicas_;
  Peers peers_;
  std::map<std::pair<ProducerId, TopicPartition>, PutOff> put_off_;
  Instant next_sweep_;
  std::map<BrokerId, wire::MarkerSerial> latest_markers_;
  Scope scope_;
};

}  // namespace faultline::transaction
