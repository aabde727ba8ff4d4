#pragma once

#include <cstdint>

namespace faultline {

/// A mistake that Apache Kafka or ZooKeeper once shipped. The simulator can switch one on, to show
/// that a hunt finds it. scenarios/model/defects.hpp says which rule each one breaks.
enum class Defect : std::uint8_t {
  none,
  truncate_to_high_watermark,
  single_epoch_truncation,
  unfenced_fetch,
  end_offset_regresses,
  stale_isr_expansion,
  last_replica_standing,
  early_isr_join,
  stuck_high_watermark,
  zombie_controller,
  missed_broker_bounce,
  own_ephemeral_conflict,
  unsynced_directory,
  retention_past_high_watermark,
  in_flight_per_connection,
  zombie_offset_commit,
  no_sync_deadline,
  late_transactional_write,
  unfenced_predecessor,
  forgotten_prepare,
  unstable_offset_fetch,
  ack_before_diff_synced,
  diff_without_truncate,
};

}  // namespace faultline
