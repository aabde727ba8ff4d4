#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Kafka's errors: name, number, and the remedy that a client may try (`refresh` is a retry after
/// fresh metadata).
#define FAULTLINE_KAFKA_ERRORS(X)                    \
  X(unknown_server_error, -1, none)                  \
  X(none, 0, none)                                   \
  X(offset_out_of_range, 1, none)                    \
  X(corrupt_message, 2, retry)                       \
  X(unknown_topic_or_partition, 3, refresh)          \
  X(invalid_fetch_size, 4, none)                     \
  X(leader_not_available, 5, refresh)                \
  X(not_leader_or_follower, 6, refresh)              \
  X(request_timed_out, 7, retry)                     \
  X(broker_not_available, 8, none)                   \
  X(replica_not_available, 9, refresh)               \
  X(message_too_large, 10, none)                     \
  X(stale_controller_epoch, 11, none)                \
  X(offset_metadata_too_large, 12, none)             \
  X(network_exception, 13, refresh)                  \
  X(coordinator_load_in_progress, 14, retry)         \
  X(coordinator_not_available, 15, retry)            \
  X(not_coordinator, 16, retry)                      \
  X(invalid_topic_exception, 17, none)               \
  X(record_list_too_large, 18, none)                 \
  X(not_enough_replicas, 19, retry)                  \
  X(not_enough_replicas_after_append, 20, retry)     \
  X(invalid_required_acks, 21, none)                 \
  X(illegal_generation, 22, none)                    \
  X(inconsistent_group_protocol, 23, none)           \
  X(invalid_group_id, 24, none)                      \
  X(unknown_member_id, 25, none)                     \
  X(invalid_session_timeout, 26, none)               \
  X(rebalance_in_progress, 27, none)                 \
  X(invalid_commit_offset_size, 28, none)            \
  X(topic_authorization_failed, 29, none)            \
  X(group_authorization_failed, 30, none)            \
  X(cluster_authorization_failed, 31, none)          \
  X(invalid_timestamp, 32, none)                     \
  X(unsupported_sasl_mechanism, 33, none)            \
  X(illegal_sasl_state, 34, none)                    \
  X(unsupported_version, 35, none)                   \
  X(topic_already_exists, 36, none)                  \
  X(invalid_partitions, 37, none)                    \
  X(invalid_replication_factor, 38, none)            \
  X(invalid_replica_assignment, 39, none)            \
  X(invalid_config, 40, none)                        \
  X(not_controller, 41, retry)                       \
  X(invalid_request, 42, none)                       \
  X(unsupported_for_message_format, 43, none)        \
  X(policy_violation, 44, none)                      \
  X(out_of_order_sequence_number, 45, none)          \
  X(duplicate_sequence_number, 46, none)             \
  X(invalid_producer_epoch, 47, none)                \
  X(invalid_txn_state, 48, none)                     \
  X(invalid_producer_id_mapping, 49, none)           \
  X(invalid_transaction_timeout, 50, none)           \
  X(concurrent_transactions, 51, retry)              \
  X(transaction_coordinator_fenced, 52, none)        \
  X(transactional_id_authorization_failed, 53, none) \
  X(security_disabled, 54, none)                     \
  X(operation_not_attempted, 55, none)               \
  X(kafka_storage_error, 56, refresh)                \
  X(log_dir_not_found, 57, none)                     \
  X(sasl_authentication_failed, 58, none)            \
  X(unknown_producer_id, 59, none)                   \
  X(reassignment_in_progress, 60, none)              \
  X(non_empty_group, 68, none)                       \
  X(group_id_not_found, 69, none)                    \
  X(fetch_session_id_not_found, 70, retry)           \
  X(invalid_fetch_session_epoch, 71, retry)          \
  X(listener_not_found, 72, refresh)                 \
  X(topic_deletion_disabled, 73, none)               \
  X(fenced_leader_epoch, 74, refresh)                \
  X(unknown_leader_epoch, 75, retry)                 \
  X(unsupported_compression_type, 76, none)          \
  X(stale_broker_epoch, 77, none)                    \
  X(offset_not_available, 78, retry)                 \
  X(member_id_required, 79, none)                    \
  X(preferred_leader_not_available, 80, refresh)     \
  X(group_max_size_reached, 81, none)                \
  X(fenced_instance_id, 82, none)                    \
  X(eligible_leaders_not_available, 83, refresh)     \
  X(election_not_needed, 84, refresh)                \
  X(no_reassignment_in_progress, 85, none)           \
  X(group_subscribed_to_topic, 86, none)             \
  X(invalid_record, 87, none)                        \
  X(unstable_offset_commit, 88, retry)               \
  X(throttling_quota_exceeded, 89, retry)            \
  X(producer_fenced, 90, none)                       \
  X(resource_not_found, 91, none)                    \
  X(duplicate_resource, 92, none)                    \
  X(invalid_update_version, 95, none)                \
  X(unknown_topic_id, 100, refresh)                  \
  X(duplicate_broker_registration, 101, none)        \
  X(broker_id_not_registered, 102, none)             \
  X(inconsistent_topic_id, 103, refresh)             \
  X(inconsistent_cluster_id, 104, none)              \
  X(transactional_id_not_found, 105, none)           \
  X(fetch_session_topic_id_error, 106, retry)        \
  X(ineligible_replica, 107, none)                   \
  X(new_leader_elected, 108, none)                   \
  X(transaction_abortable, 120, none)                \
  X(rebootstrap_required, 129, none)

namespace faultline::wire {

/// A peer may send a number that is not listed.
enum class ErrorCode : std::int16_t {
#define FAULTLINE_ENUMERATOR(error, number, remedy) error = (number),
  FAULTLINE_KAFKA_ERRORS(FAULTLINE_ENUMERATOR)
#undef FAULTLINE_ENUMERATOR
};

/// As Kafka spells it: "NOT_LEADER_OR_FOLLOWER".
std::string name(ErrorCode code);

/// Whether the same request may succeed later.
bool retriable(ErrorCode code);

/// Whether the error says that the sender's metadata is out of date. All of these are retriable.
bool means_stale_metadata(ErrorCode code);

}  // namespace faultline::wire

template <>
struct fmt::formatter<faultline::wire::ErrorCode> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(faultline::wire::ErrorCode code, format_context& context) const {
    return fmt::format_to(context.out(), "{}", faultline::wire::name(code));
  }
};
