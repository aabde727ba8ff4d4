#include "core/settings/stored_settings.hpp"

#include <algorithm>

namespace faultline {
namespace {

constexpr std::string_view once_unchecked[] = {"delete.retention.ms",
                                               "min.cleanable.dirty.ratio",
                                               "min.compaction.lag.ms",
                                               "max.compaction.lag.ms",
                                               "leader.replication.throttled.replicas",
                                               "follower.replication.throttled.replicas"};

}  // namespace

Result<TopicSettings, SettingError> parse_stored_topic_settings(const Properties& overrides,
                                                                const TopicSettings& defaults) {
  auto parsed = parse_topic_settings(overrides, defaults);
  if (parsed || std::ranges::count(once_unchecked, parsed.error().name) == 0) return parsed;

  // Of two lags that conflict the maximum goes, so that nothing is compacted sooner than was asked.
  const std::string& name = parsed.error().name;
  Properties rest = overrides;
  const bool may_conflict = name == "min.compaction.lag.ms";
  if (may_conflict && rest.erase("max.compaction.lag.ms") > 0) {
    return parse_stored_topic_settings(rest, defaults);
  }
  return rest.erase(name) > 0 ? parse_stored_topic_settings(rest, defaults) : parsed;
}

}  // namespace faultline
