#pragma once

#include "core/settings/names.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::scenario {

/// The requests whose replies a fault can act on, by Kafka's names.
inline constexpr Named<wire::ApiKey> tappable_apis[] = {
    {"Produce", wire::ApiKey::produce},
    {"Fetch", wire::ApiKey::fetch},
    {"ListOffsets", wire::ApiKey::list_offsets},
    {"Metadata", wire::ApiKey::metadata},
    {"OffsetCommit", wire::ApiKey::offset_commit},
    {"OffsetFetch", wire::ApiKey::offset_fetch},
    {"FindCoordinator", wire::ApiKey::find_coordinator},
    {"JoinGroup", wire::ApiKey::join_group},
    {"Heartbeat", wire::ApiKey::heartbeat},
    {"LeaveGroup", wire::ApiKey::leave_group},
    {"SyncGroup", wire::ApiKey::sync_group},
    {"InitProducerId", wire::ApiKey::init_producer_id},
    {"AddPartitionsToTxn", wire::ApiKey::add_partitions_to_txn},
    {"AddOffsetsToTxn", wire::ApiKey::add_offsets_to_txn},
    {"EndTxn", wire::ApiKey::end_txn},
    {"TxnOffsetCommit", wire::ApiKey::txn_offset_commit},
};

}  // namespace faultline::scenario
