#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/runtime/network.hpp"
#include "core/settings/group_settings.hpp"
#include "core/settings/topic_settings.hpp"
#include "core/settings/transaction_settings.hpp"

namespace faultline {

/// Who leads a partition once neither its ISR nor its eligible replicas can.
enum class BehavesLike : std::uint8_t {
  faultline,  ///< waits for the replicas that were struck out, and takes the longest log
  kafka_4,    ///< takes the last known leader
  kafka_3,    ///< has no eligible replicas, and trusts a broker that stopped uncleanly
};

/// "faultline", "kafka-4" or "kafka-3".
std::string_view name(BehavesLike behaviour);

struct BrokerSettings {
  // Who and where the broker is. Whatever starts it fills these in; no property sets them.
  BrokerId broker_id;
  /// Empty for none.
  std::string broker_rack;
  std::string log_dir;
  Endpoint listener;
  Endpoint advertised_listener;
  Endpoint inter_broker_listener;
  Endpoint advertised_inter_broker_listener;
  std::vector<Endpoint> zookeeper_connect;
  /// Empty, or a path such as "/kafka".
  std::string zookeeper_chroot;

  BehavesLike behaves_like = BehavesLike::faultline;
  Duration zookeeper_session_timeout = 18s;

  std::int32_t num_partitions = 1;
  std::int16_t default_replication_factor = 1;
  bool auto_create_topics_enable = true;
  bool delete_topic_enable = true;

  Duration replica_lag_time_max = 30s;
  Duration replica_fetch_wait_max = 500ms;
  std::int32_t replica_fetch_min_bytes = 1;
  std::int32_t replica_fetch_max_bytes = 1 << 20;
  std::int32_t replica_fetch_response_max_bytes = 10 << 20;
  Duration replica_fetch_backoff = 1s;
  Duration replica_socket_timeout = 30s;
  Duration replica_high_watermark_checkpoint_interval = 5s;
  std::string replica_selector_class;
  /// In bytes a second, over all of a broker's throttled replicas.
  std::int64_t leader_replication_throttled_rate = INT64_MAX;
  std::int64_t follower_replication_throttled_rate = INT64_MAX;

  Duration request_timeout = 30s;
  Duration controller_socket_timeout = 30s;
  bool controlled_shutdown_enable = true;
  std::int32_t controlled_shutdown_max_retries = 3;
  Duration controlled_shutdown_retry_backoff = 5s;
  bool auto_leader_rebalance_enable = true;
  Duration leader_imbalance_check_interval = 300s;

  Duration log_retention_check_interval = 5min;
  Duration log_flush_offset_checkpoint_interval = 1min;
  /// Faultline's own: the rest between two passes of the log::Scrubber.
  Duration log_scrub_interval = forever;
  Duration producer_id_expiration = 24h;

  bool log_cleaner_enable = true;
  Duration log_cleaner_backoff = 15s;
  std::int64_t log_cleaner_dedupe_buffer_size = 128 << 20;
  std::int32_t log_cleaner_io_buffer_size = 512 << 10;

  std::int32_t socket_request_max_bytes = 100 << 20;
  std::int32_t fetch_max_bytes = 55 << 20;
  std::int32_t max_connections = INT32_MAX;
  Duration connections_max_idle = 10min;

  GroupSettings groups;
  TransactionSettings transactions;
  /// From log.retention.hours, message.max.bytes and the other broker-wide forms of topic settings.
  TopicSettings topic_defaults;

  /// Kafka's own selector is the only one. Under any other class consumers stay with the leader.
  bool sends_consumers_to_their_rack() const {
    return replica_selector_class.ends_with("RackAwareReplicaSelector");
  }
};

/// `base` under `properties`. A real Kafka setting that is not modelled is passed over, and any
/// other unknown name is an error.
Result<BrokerSettings, SettingError> parse_broker_settings(const Properties& properties,
                                                           const BrokerSettings& base = {});

/// Every modelled setting with its value, as Kafka would print it.
Properties describe(const BrokerSettings& settings);

}  // namespace faultline
