#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "core/group/request_context.hpp"
#include "core/journal/journal.hpp"
#include "core/runtime/runtime.hpp"
#include "core/runtime/timer.hpp"
#include "core/settings/group_settings.hpp"
#include "core/wire/messages/delete_groups.hpp"
#include "core/wire/messages/describe_groups.hpp"
#include "core/wire/messages/heartbeat.hpp"
#include "core/wire/messages/join_group.hpp"
#include "core/wire/messages/leave_group.hpp"
#include "core/wire/messages/list_groups.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/offset_delete.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "core/wire/messages/sync_group.hpp"

namespace faultline::group {

class Shard;

using journal::Journal;
using journal::partition_for;

/// Kafka's classic group protocol, for the groups whose partition of __consumer_offsets this broker
/// leads. FindCoordinator is the broker's to answer, with partition_for().
///
/// Unlike other callbacks, a `reply` may run inside the call that took it, or inside any later call
/// (one member's join answers the others'). It must not call back into the coordinator. Each one
/// runs in the end, unless its handle is dropped or the coordinator is destroyed first. The caller
/// charges for the request; the coordinator charges for its partitions and records.
class Coordinator {
 public:
  Coordinator(Runtime& runtime, BrokerId broker, const GroupSettings& settings, Journal& journal);
  Coordinator(const Coordinator&) = delete;
  ~Coordinator();

  /// Loads the partition's groups. If only the epoch has risen they are kept as they are, since
  /// nobody else has written to this log.
  void on_elected(std::int32_t partition, LeaderEpoch epoch);
  /// Forgets the partition's groups, if it holds them, and answers what waits with NOT_COORDINATOR.
  void on_resigned(std::int32_t partition);

  void handle(const wire::JoinGroupRequest& request, const RequestContext& context,
              Callback<wire::JoinGroupResponse> reply);
  void handle(const wire::SyncGroupRequest& request, const RequestContext& context,
              Callback<wire::SyncGroupResponse> reply);
  void handle(const wire::HeartbeatRequest& request, const RequestContext& context,
              Callback<wire::HeartbeatResponse> reply);
  void handle(const wire::LeaveGroupRequest& request, const RequestContext& context,
              Callback<wire::LeaveGroupResponse> reply);
  void handle(const wire::OffsetCommitRequest& request, const RequestContext& context,
              Callback<wire::OffsetCommitResponse> reply);
  void handle(const wire::OffsetFetchRequest& request, const RequestContext& context,
              Callback<wire::OffsetFetchResponse> reply);
  void handle(const wire::DescribeGroupsRequest& request, const RequestContext& context,
              Callback<wire::DescribeGroupsResponse> reply);
  void handle(const wire::ListGroupsRequest& request, const RequestContext& context,
              Callback<wire::ListGroupsResponse> reply);
  void handle(const wire::DeleteGroupsRequest& request, const RequestContext& context,
              Callback<wire::DeleteGroupsResponse> reply);
  void handle(const wire::OffsetDeleteRequest& request, const RequestContext& context,
              Callback<wire::OffsetDeleteResponse> reply);

  /// With a `producer`, this is TxnOffsetCommit, and the offsets wait for its marker. The broker
  /// has to have confirmed that its transaction includes the group's partition.
  void commit(const wire::OffsetCommitRequest& request, const wire::ProducerStamp& producer,
              Callback<wire::OffsetCommitResponse> reply);
  /// Ends a transaction in a partition of the journal. `done` gets what WriteTxnMarkers answers.
  void write_marker(std::int32_t partition, const wire::Marker& marker,
                    Callback<wire::ErrorCode> done);

 private:
  /// Old clients stored offsets under the empty id, so some APIs still take it.
  enum class EmptyId { valid, invalid };

  /// The loaded shard that holds `group`, or why there is none.
  Result<Shard*, wire::ErrorCode> shard_of(const std::string& group, EmptyId empty_id);
  void expire_offsets();

  Runtime& runtime_;
  BrokerId broker_;
  GroupSettings settings_;
  Journal& journal_;
  std::map<std::int32_t, std::unique_ptr<Shard>> shards_;
  Timer retention_check_;
};

}  // namespace faultline::group
