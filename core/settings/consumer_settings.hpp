#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/settings/client_settings.hpp"
#include "core/settings/properties.hpp"

namespace faultline {

enum class AutoOffsetReset : std::uint8_t { earliest, latest, none };

enum class AssignmentStrategy : std::uint8_t { range, round_robin, cooperative_sticky };

/// The values are those of a Fetch request.
enum class IsolationLevel : std::int8_t { read_uncommitted = 0, read_committed = 1 };

struct ConsumerSettings : ClientSettings {
  /// Empty for a consumer outside any group.
  std::string group_id;
  /// Empty for a dynamic member.
  std::string group_instance_id;
  /// In order of preference, and never empty.
  std::vector<AssignmentStrategy> partition_assignment_strategy = {
      AssignmentStrategy::range, AssignmentStrategy::cooperative_sticky};
  Duration session_timeout = 45s;
  Duration heartbeat_interval = 3s;
  Duration max_poll_interval = 5min;
  std::int32_t max_poll_records = 500;

  AutoOffsetReset auto_offset_reset = AutoOffsetReset::latest;
  bool enable_auto_commit = true;
  Duration auto_commit_interval = 5s;

  std::int32_t fetch_min_bytes = 1;
  std::int32_t fetch_max_bytes = 50 << 20;
  Duration fetch_max_wait = 500ms;
  std::int32_t max_partition_fetch_bytes = 1 << 20;
  bool check_crcs = true;
  IsolationLevel isolation_level = IsolationLevel::read_uncommitted;

  bool allow_auto_create_topics = true;
  Duration default_api_timeout = 1min;
};

/// A library's defaults under `properties`. A real setting that is not modelled is passed over, and
/// any other unknown name is an error.
Result<ConsumerSettings, SettingError> parse_consumer_settings(
    const Properties& properties, ClientDefaults defaults = ClientDefaults::java);

/// Every modelled setting with its value, under the Java client's names.
Properties describe(const ConsumerSettings& settings);

}  // namespace faultline
