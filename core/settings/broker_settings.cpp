#include "core/settings/broker_settings.hpp"

#include "core/settings/declaration.hpp"

namespace faultline {
namespace settings {
namespace {

constexpr Named<BehavesLike> behaviours[] = {
    {"faultline", BehavesLike::faultline},
    {"kafka-4", BehavesLike::kafka_4},
    {"kafka-3", BehavesLike::kafka_3},
};

Settings declare_transactions(TransactionSettings& transactions) {
  return {
      period("transaction.max.timeout.ms", transactions.max_timeout, {.min = 1}),
      period("transactional.id.expiration.ms", transactions.transactional_id_expiration,
             {.min = 1}),
      period("transaction.abort.timed.out.transaction.cleanup.interval.ms",
             transactions.abort_check_interval, {.min = 1}),
      period("transaction.remove.expired.transaction.cleanup.interval.ms",
             transactions.expiry_check_interval, {.min = 1}),
      flag("transaction.partition.verification.enable", transactions.partition_verification_enable),
      number("transaction.state.log.num.partitions", transactions.state_log_num_partitions, 1),
      number("transaction.state.log.replication.factor", transactions.state_log_replication_factor,
             1),
      number("transaction.state.log.min.isr", transactions.state_log_min_isr, 1),
      number("transaction.state.log.segment.bytes", transactions.state_log_segment_bytes,
             min_segment_bytes),
  };
}

Settings declare_cleaner(BrokerSettings& broker) {
  return {
      flag("log.cleaner.enable", broker.log_cleaner_enable),
      period("log.cleaner.backoff.ms", broker.log_cleaner_backoff, {.max = long_max}),
      number("log.cleaner.dedupe.buffer.size", broker.log_cleaner_dedupe_buffer_size, 0),
      number("log.cleaner.io.buffer.size", broker.log_cleaner_io_buffer_size, 0),
  };
}

Settings declare_groups(GroupSettings& groups) {
  return {
      period("group.min.session.timeout.ms", groups.group_min_session_timeout),
      period("group.max.session.timeout.ms", groups.group_max_session_timeout),
      period("group.initial.rebalance.delay.ms", groups.group_initial_rebalance_delay),
      number("group.max.size", groups.group_max_size, 1),
      number("offsets.topic.num.partitions", groups.offsets_topic_num_partitions, 1),
      number("offsets.topic.replication.factor", groups.offsets_topic_replication_factor, 1),
      number("offsets.topic.segment.bytes", groups.offsets_topic_segment_bytes, min_segment_bytes),
      period("offsets.retention.minutes", groups.offsets_retention, {.min = 1, .unit = 1min}),
      period("offsets.retention.check.interval.ms", groups.offsets_retention_check_interval,
             {.min = 1, .max = long_max}),
      period("offsets.commit.timeout.ms", groups.offsets_commit_timeout, {.min = 1}),
      number("offset.metadata.max.bytes", groups.offset_metadata_max_bytes, 0),
  };
}

Settings declare_replication(BrokerSettings& broker) {
  return {
      period("replica.lag.time.max.ms", broker.replica_lag_time_max, {.min = 1, .max = long_max}),
      period("replica.fetch.wait.max.ms", broker.replica_fetch_wait_max),
      number("replica.fetch.min.bytes", broker.replica_fetch_min_bytes, 0),
      number("replica.fetch.max.bytes", broker.replica_fetch_max_bytes, 0),
      number("replica.fetch.response.max.bytes", broker.replica_fetch_response_max_bytes, 0),
      period("replica.fetch.backoff.ms", broker.replica_fetch_backoff),
      period("replica.socket.timeout.ms", broker.replica_socket_timeout, {.min = 1}),
      period("replica.high.watermark.checkpoint.interval.ms",
             broker.replica_high_watermark_checkpoint_interval, {.min = 1, .max = long_max}),
      words("replica.selector.class", broker.replica_selector_class),
      number("leader.replication.throttled.rate", broker.leader_replication_throttled_rate, 0),
      number("follower.replication.throttled.rate", broker.follower_replication_throttled_rate, 0),
  };
}

std::optional<SettingError> find_conflict(const BrokerSettings& broker) {
  if (broker.replica_fetch_wait_max > broker.replica_socket_timeout) {
    return SettingError{"replica.socket.timeout.ms", "must be at least replica.fetch.wait.max.ms"};
  }
  if (broker.replica_fetch_wait_max > broker.replica_lag_time_max) {
    return SettingError{"replica.lag.time.max.ms",
                        "must be at least replica.fetch.wait.max.ms, or idle followers would drop "
                        "out of the ISR"};
  }
  if (broker.groups.group_min_session_timeout > broker.groups.group_max_session_timeout) {
    return SettingError{"group.max.session.timeout.ms",
                        "must be at least group.min.session.timeout.ms"};
  }
  return std::nullopt;
}

}  // namespace

Settings declare(BrokerSettings& broker) {
  Settings all = {
      choice("behaves.like", broker.behaves_like, behaviours),
      period("zookeeper.session.timeout.ms", broker.zookeeper_session_timeout, {.min = 1}),
      number("num.partitions", broker.num_partitions, 1),
      number("default.replication.factor", broker.default_replication_factor, 1),
      flag("auto.create.topics.enable", broker.auto_create_topics_enable),
      flag("delete.topic.enable", broker.delete_topic_enable),
      period("request.timeout.ms", broker.request_timeout, {.min = 1}),
      period("controller.socket.timeout.ms", broker.controller_socket_timeout, {.min = 1}),
      flag("controlled.shutdown.enable", broker.controlled_shutdown_enable),
      number("controlled.shutdown.max.retries", broker.controlled_shutdown_max_retries, 0),
      period("controlled.shutdown.retry.backoff.ms", broker.controlled_shutdown_retry_backoff,
             {.max = long_max}),
      flag("auto.leader.rebalance.enable", broker.auto_leader_rebalance_enable),
      period("leader.imbalance.check.interval.seconds", broker.leader_imbalance_check_interval,
             {.min = 1, .max = long_max, .unit = 1s}),
      period("log.scrub.interval.ms", broker.log_scrub_interval, {.min = 1, .max = long_max}),
      period("log.retention.check.interval.ms", broker.log_retention_check_interval,
             {.min = 1, .max = long_max}),
      period("log.flush.offset.checkpoint.interval.ms", broker.log_flush_offset_checkpoint_interval,
             {.min = 1}),
      period("producer.id.expiration.ms", broker.producer_id_expiration, {.min = 1}),
      number("socket.request.max.bytes", broker.socket_request_max_bytes, 1),
      number("fetch.max.bytes", broker.fetch_max_bytes, 1024),
      number("max.connections", broker.max_connections, 0),
      period("connections.max.idle.ms", broker.connections_max_idle,
             {.min = -1, .max = long_max, .unlimited = -1}),
  };
  append(all, declare_replication(broker));
  append(all, declare_cleaner(broker));
  append(all, declare_groups(broker.groups));
  append(all, declare_transactions(broker.transactions));
  append(all, declare(broker.topic_defaults, Level::broker));
  return all;
}

}  // namespace settings

std::string_view name(BehavesLike behaviour) { return name_in(settings::behaviours, behaviour); }

Result<BrokerSettings, SettingError> parse_broker_settings(const Properties& properties,
                                                           const BrokerSettings& base) {
  BrokerSettings broker = base;
  const auto declared = settings::declare(broker);
  if (auto error = settings::assign_all(declared, properties, SettingOwner::broker)) return *error;
  if (auto error = settings::find_conflict(broker)) return *error;
  return broker;
}

Properties describe(const BrokerSettings& settings) {
  BrokerSettings broker = settings;
  return settings::print_all(settings::declare(broker));
}

}  // namespace faultline
