#pragma once

#include <cstdint>
#include <limits>

#include "core/runtime/time.hpp"
#include "core/settings/properties.hpp"
#include "core/settings/throttled_replicas.hpp"

namespace faultline {

/// The values are those of a record batch's timestamp attribute.
enum class TimestampType : std::uint8_t { create_time = 0, log_append_time = 1 };

enum class CleanupPolicy : std::uint8_t { delete_only, compact, compact_and_delete };

struct TopicSettings {
  std::int32_t segment_bytes = 1 << 30;
  /// segment.ms
  Duration segment_age = std::chrono::days(7);
  std::int32_t index_interval_bytes = 4096;

  CleanupPolicy cleanup_policy = CleanupPolicy::delete_only;
  Duration retention = std::chrono::days(7);
  /// Negative for no limit.
  std::int64_t retention_bytes = -1;

  Duration delete_retention = 24h;
  double min_cleanable_dirty_ratio = 0.5;
  Duration min_compaction_lag{};
  Duration max_compaction_lag = forever;

  std::int64_t flush_messages = std::numeric_limits<std::int64_t>::max();
  /// flush.ms
  Duration flush_interval = forever;

  std::int32_t max_message_bytes = 1'048'588;
  TimestampType message_timestamp_type = TimestampType::create_time;
  Duration message_timestamp_before_max = forever;
  Duration message_timestamp_after_max = 1h;

  std::int32_t min_insync_replicas = 1;
  bool unclean_leader_election_enable = false;
  ThrottledReplicas leader_throttled_replicas;
  ThrottledReplicas follower_throttled_replicas;

  bool compacts() const { return cleanup_policy != CleanupPolicy::delete_only; }
  bool deletes() const { return cleanup_policy != CleanupPolicy::compact; }

  friend bool operator==(const TopicSettings&, const TopicSettings&) = default;
};

/// A topic's settings: its broker's `topic_defaults` under the topic's own `overrides`. A real
/// Kafka setting that is not modelled is passed over, and any other unknown name is an error.
Result<TopicSettings, SettingError> parse_topic_settings(const Properties& overrides,
                                                         const TopicSettings& defaults = {});

/// Every modelled setting with its value, as Kafka would print it.
Properties describe(const TopicSettings& settings);

}  // namespace faultline
