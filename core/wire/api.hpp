#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "core/runtime/time.hpp"
#include "core/settings/consumer_settings.hpp"
#include "core/wire/format.hpp"

namespace faultline::wire {

/// Kafka's numbers. Those from first_internal_api_key up are for Faultline's own requests between
/// brokers, which are declared next to their messages.
enum class ApiKey : std::int16_t {
  produce = 0,
  fetch = 1,
  list_offsets = 2,
  metadata = 3,
  offset_commit = 8,
  offset_fetch = 9,
  find_coordinator = 10,
  join_group = 11,
  heartbeat = 12,
  leave_group = 13,
  sync_group = 14,
  describe_groups = 15,
  list_groups = 16,
  api_versions = 18,
  create_topics = 19,
  delete_topics = 20,
  delete_records = 21,
  init_producer_id = 22,
  offset_for_leader_epoch = 23,
  add_partitions_to_txn = 24,
  add_offsets_to_txn = 25,
  end_txn = 26,
  write_txn_markers = 27,
  txn_offset_commit = 28,
  describe_configs = 32,
  alter_configs = 33,
  describe_log_dirs = 35,
  create_partitions = 37,
  delete_groups = 42,
  elect_leaders = 43,
  incremental_alter_configs = 44,
  alter_partition_reassignments = 45,
  list_partition_reassignments = 46,
  offset_delete = 47,
  describe_cluster = 60,
  describe_producers = 61,
  describe_transactions = 65,
  list_transactions = 66,
};

inline constexpr std::int16_t first_internal_api_key = 1000;

/// For Api::first_flexible.
inline constexpr std::int16_t never_flexible = INT16_MAX;

/// A request type names its own as `static constexpr Api api`, and its answer as `Response`.
struct Api {
  ApiKey key;
  /// The versions that the message declares, both included.
  std::int16_t min_version;
  std::int16_t max_version;
  std::int16_t first_flexible;
  /// What ApiVersions gives as the lowest version. Some clients need to see one that nobody sends.
  std::int16_t advertised_min_version = min_version;

  constexpr bool supports(std::int16_t version) const {
    return min_version <= version && version <= max_version;
  }
  constexpr Format format(std::int16_t version) const {
    return {version >= first_flexible ? Encoding::flexible : Encoding::classic, version};
  }
};

/// A time as most messages carry it. It converts to a Duration implicitly.
using Millis = std::chrono::duration<std::int32_t, std::milli>;

/// Rounds down, and stops at the longest time that fits.
constexpr Millis to_wire_millis(Duration duration) {
  return Millis(std::min<std::int64_t>(to_millis(duration), INT32_MAX));
}

/// What a timestamp field holds when there is none.
inline constexpr WallTime no_timestamp{-1ms};

using faultline::IsolationLevel;

/// What an `authorized_operations` field holds when they were not asked for.
inline constexpr std::int32_t no_authorized_operations = INT32_MIN;

}  // namespace faultline::wire
