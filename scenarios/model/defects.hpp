#pragma once

#include <string>
#include <string_view>

#include "core/runtime/defect.hpp"
#include "core/settings/names.hpp"

namespace faultline::scenario {

/// Works with name_in() and value_in().
struct KnownDefect {
  std::string_view name;
  Defect value;
  /// Where Apache Kafka or ZooKeeper fixed it.
  std::string_view origin;
  /// What goes wrong with the switch on.
  std::string_view mistake;
};

inline constexpr KnownDefect defects[] = {
    {"truncate-to-high-watermark", Defect::truncate_to_high_watermark, "KIP-101",
     "A replica that starts to follow cuts its log back to its own high watermark"},
    {"single-epoch-truncation", Defect::single_epoch_truncation, "KIP-279",
     "A follower truncates at the leader's first answer, even for an epoch that it never had"},
    {"unfenced-fetch", Defect::unfenced_fetch, "KIP-320",
     "A leader serves a follower that is in another leader epoch"},
    {"end-offset-regresses", Defect::end_offset_regresses, "KIP-207",
     "A new leader gives its stale high watermark as the latest offset"},
    {"stale-isr-expansion", Defect::stale_isr_expansion, "KIP-903",
     "The controller admits a follower to the ISR on what its previous life had fetched"},
    {"last-replica-standing", Defect::last_replica_standing, "KIP-966",
     "A broker that stopped uncleanly is trusted to lead"},
    {"early-isr-join", Defect::early_isr_join, "KAFKA-7128",
     "A follower joins the ISR at the new leader's stale high watermark"},
    {"stuck-high-watermark", Defect::stuck_high_watermark, "KAFKA-13091",
     "The high watermark stays put when a smaller ISR is confirmed"},
    {"zombie-controller", Defect::zombie_controller, "KAFKA-6082",
     "A deposed controller's writes to ZooKeeper are not fenced"},
    {"missed-broker-bounce", Defect::missed_broker_bounce, "KIP-380",
     "The controller overlooks a restart between two reads of the broker list"},
    {"own-ephemeral-conflict", Defect::own_ephemeral_conflict, "KAFKA-1387",
     "A broker takes its own registration for another session's, and waits for it to go"},
    {"unsynced-directory", Defect::unsynced_directory, "KAFKA-3968",
     "A flush leaves a new segment's name unsynced"},
    {"retention-past-high-watermark", Defect::retention_past_high_watermark, "KAFKA-5634",
     "Retention deletes records that are not committed yet"},
    {"in-flight-per-connection", Defect::in_flight_per_connection, "KAFKA-3197",
     "A producer limited to one request sends a partition's next batch to its new leader"},
    {"zombie-offset-commit", Defect::zombie_offset_commit, "KAFKA-2596",
     "A coordinator takes a past generation's commit for a group that it does not know"},
    {"no-sync-deadline", Defect::no_sync_deadline, "KAFKA-12890",
     "A member that heartbeats but never sends SyncGroup stays in its group"},
    {"late-transactional-write", Defect::late_transactional_write, "KIP-890",
     "A leader opens a transaction for a write that the coordinator has not confirmed"},
    {"unfenced-predecessor", Defect::unfenced_predecessor, "KAFKA-5231",
     "InitProducerId aborts an open transaction under the epoch that wrote it"},
    {"forgotten-prepare", Defect::forgotten_prepare, "KAFKA-5131",
     "A new coordinator sends no markers for a transaction that was decided"},
    {"unstable-offset-fetch", Defect::unstable_offset_fetch, "KAFKA-9346",
     "OffsetFetch gives the old offset while a transaction's commit is undecided"},
    {"ack-before-diff-synced", Defect::ack_before_diff_synced, "ZOOKEEPER-3911",
     "A follower acknowledges its new leader before the history it was sent is durable"},
    {"diff-without-truncate", Defect::diff_without_truncate, "ZOOKEEPER-1154",
     "A follower keeps transactions that its new leader never had"},
};

/// Empty for none.
inline std::string defect_name(Defect defect) {
  return defect == Defect::none ? "" : std::string(name_in(defects, defect));
}

}  // namespace faultline::scenario
