#include "core/settings/topic_settings.hpp"

#include "core/settings/declaration.hpp"

namespace faultline {
namespace settings {
namespace {

constexpr Named<TimestampType> timestamp_types[] = {
    {"CreateTime", TimestampType::create_time},
    {"LogAppendTime", TimestampType::log_append_time},
};

constexpr Named<CleanupPolicy> cleanup_policies[] = {
    {"delete", CleanupPolicy::delete_only},
    {"compact", CleanupPolicy::compact},
    {"compact,delete", CleanupPolicy::compact_and_delete},
    {"delete,compact", CleanupPolicy::compact_and_delete},
    {"compact, delete", CleanupPolicy::compact_and_delete},
    {"delete, compact", CleanupPolicy::compact_and_delete},
};

}  // namespace

Settings declare(TopicSettings& topic, Level level) {
  const auto named = [level](std::string_view on_topic, std::string_view on_broker) {
    return level == Level::topic ? on_topic : on_broker;
  };
  Settings all;
  if (level == Level::broker) {
    all = {
        synonym(period("log.roll.hours", topic.segment_age, {.min = 1, .unit = 1h})),
        synonym(period("log.retention.hours", topic.retention,
                       {.min = -1, .unit = 1h, .unlimited = -1})),
        synonym(period("log.retention.minutes", topic.retention,
                       {.min = -1, .unit = 1min, .unlimited = -1})),
        synonym(period("log.flush.scheduler.interval.ms", topic.flush_interval, {.max = long_max})),
    };
  }
  const Settings at_both_levels = {
      number(named("segment.bytes", "log.segment.bytes"), topic.segment_bytes, min_segment_bytes),
      period(named("segment.ms", "log.roll.ms"), topic.segment_age, {.min = 1, .max = long_max}),
      number(named("index.interval.bytes", "log.index.interval.bytes"), topic.index_interval_bytes,
             0),
      typed(SettingType::list, choice(named("cleanup.policy", "log.cleanup.policy"),
                                      topic.cleanup_policy, cleanup_policies)),
      period(named("retention.ms", "log.retention.ms"), topic.retention,
             {.min = -1, .max = long_max, .unlimited = -1}),
      number(named("retention.bytes", "log.retention.bytes"), topic.retention_bytes, -1),
      number(named("flush.messages", "log.flush.interval.messages"), topic.flush_messages, 1),
      period(named("flush.ms", "log.flush.interval.ms"), topic.flush_interval, {.max = long_max}),
      number(named("max.message.bytes", "message.max.bytes"), topic.max_message_bytes, 0),
      choice(named("message.timestamp.type", "log.message.timestamp.type"),
             topic.message_timestamp_type, timestamp_types),
      period(named("message.timestamp.before.max.ms", "log.message.timestamp.before.max.ms"),
             topic.message_timestamp_before_max, {.max = long_max}),
      period(named("message.timestamp.after.max.ms", "log.message.timestamp.after.max.ms"),
             topic.message_timestamp_after_max, {.max = long_max}),
      number("min.insync.replicas", topic.min_insync_replicas, 1),
      flag("unclean.leader.election.enable", topic.unclean_leader_election_enable),
  };
  append(all, at_both_levels);
  return all;
}

}  // namespace settings

Result<TopicSettings, SettingError> parse_topic_settings(const Properties& overrides,
                                                         const TopicSettings& defaults) {
  // Most topics have no settings of their own, and a broker may hold thousands.
  if (overrides.empty()) return defaults;
  TopicSettings topic = defaults;
  const auto declared = settings::declare(topic, settings::Level::topic);
  if (auto error = settings::assign_all(declared, overrides, SettingOwner::topic)) return *error;
  return topic;
}

Properties describe(const TopicSettings& settings) {
  TopicSettings topic = settings;
  return settings::print_all(settings::declare(topic, settings::Level::topic));
}

}  // namespace faultline
