#pragma once

#include <cstdint>

#include "core/runtime/time.hpp"

namespace faultline {

/// A broker's transaction.* settings.
struct TransactionSettings {
  Duration max_timeout = 15min;
  Duration transactional_id_expiration = std::chrono::days(7);
  /// transaction.abort.timed.out.transaction.cleanup.interval.ms
  Duration abort_check_interval = 10s;
  /// transaction.remove.expired.transaction.cleanup.interval.ms
  Duration expiry_check_interval = 1h;
  bool partition_verification_enable = true;

  std::int32_t state_log_num_partitions = 50;
  std::int16_t state_log_replication_factor = 3;
  std::int32_t state_log_min_isr = 2;
  std::int32_t state_log_segment_bytes = 100 << 20;
};

}  // namespace faultline
