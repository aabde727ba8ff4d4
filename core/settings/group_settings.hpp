#pragma once

#include <cstdint>
#include <limits>

#include "core/runtime/time.hpp"

namespace faultline {

/// A broker's group.* and offsets.* settings.
struct GroupSettings {
  Duration group_min_session_timeout = 6s;
  Duration group_max_session_timeout = 30min;
  Duration group_initial_rebalance_delay = 3s;
  std::int32_t group_max_size = std::numeric_limits<std::int32_t>::max();

  std::int32_t offsets_topic_num_partitions = 50;
  std::int16_t offsets_topic_replication_factor = 3;
  std::int32_t offsets_topic_segment_bytes = 100 << 20;
  Duration offsets_retention = std::chrono::days(7);
  Duration offsets_retention_check_interval = 10min;
  Duration offsets_commit_timeout = 5s;
  std::int32_t offset_metadata_max_bytes = 4096;
};

}  // namespace faultline
