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

Setting replicas(std::string_view name, ThrottledReplicas& field) {
  const auto assign = [&field](std::string_view text) -> Problem {
    field = {.all = text == "*"};
    if (field.all) return std::nullopt;
    for (const std::string_view pair : split(text, ',')) {
      const std::size_t colon = pair.find(':');
      const auto partition = parse_integer(pair.substr(0, colon), 0, int_max);
      const auto broker = parse_integer(pair.substr(colon + 1), 0, int_max);
      if (colon == std::string_view::npos || !partition || !broker) {
        return "expected * or a list of PARTITION:BROKER, found " + quote(pair);
      }
      field.listed.emplace_back(static_cast<std::int32_t>(*partition),
                                BrokerId(static_cast<std::int32_t>(*broker)));
    }
    return std::nullopt;
  };
  const auto print = [&field] {
    std::string list = field.all ? "*" : "";
    for (const auto& [partition, broker] : field.listed) {
      list += fmt::format("{}{}:{}", list.empty() ? "" : ",", partition, broker);
    }
    return list;
  };
  return {name, assign, print, SettingType::list};
}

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
      period(named("delete.retention.ms", "log.cleaner.delete.retention.ms"),
             topic.delete_retention, {.max = long_max}),
      fraction(named("min.cleanable.dirty.ratio", "log.cleaner.min.cleanable.ratio"),
               topic.min_cleanable_dirty_ratio),
      period(named("min.compaction.lag.ms", "log.cleaner.min.compaction.lag.ms"),
             topic.min_compaction_lag, {.max = long_max}),
      period(named("max.compaction.lag.ms", "log.cleaner.max.compaction.lag.ms"),
             topic.max_compaction_lag, {.min = 1, .max = long_max}),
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
  if (level == Level::topic) {
    append(all, {replicas("leader.replication.throttled.replicas", topic.leader_throttled_replicas),
                 replicas("follower.replication.throttled.replicas",
                          topic.follower_throttled_replicas)});
  }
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
  if (topic.min_compaction_lag > topic.max_compaction_lag) {
    return SettingError{"min.compaction.lag.ms", "must not be above max.compaction.lag.ms"};
  }
  return topic;
}

Properties describe(const TopicSettings& settings) {
  TopicSettings topic = settings;
  return settings::print_all(settings::declare(topic, settings::Level::topic));
}

}  // namespace faultline
