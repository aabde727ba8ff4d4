#include "core/group/coordinator.hpp"

#include <algorithm>

#include "core/group/answers.hpp"
#include "core/group/shard.hpp"

namespace faultline::group {

using wire::ErrorCode;

namespace {

constexpr std::int16_t first_version_with_many_leavers = 3;

bool equal_but_for_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [&](char x, char y) { return lower(x) == lower(y); });
}

}  // namespace

Coordinator::Coordinator(Runtime& runtime, BrokerId broker, const GroupSettings& settings,
                         Journal& journal)
    : runtime_(runtime),
      broker_(broker),
      settings_(settings),
      journal_(journal),
      retention_check_(runtime.clock(), [this] { expire_offsets(); }) {}

Coordinator::~Coordinator() = default;

void Coordinator::on_elected(std::int32_t partition, LeaderEpoch epoch) {
  runtime_.log(LogLevel::debug, "coordinating {}-{} in epoch {}", offsets_topic, partition, epoch);
  auto& shard = shards_[partition];
  if (!shard) shard = std::make_unique<Shard>(runtime_, broker_, settings_, journal_, partition);
  retention_check_.expire_by(runtime_.clock().now() + settings_.offsets_retention_check_interval);
}

void Coordinator::on_resigned(std::int32_t partition) {
  if (const auto held = shards_.extract(partition)) held.mapped()->resign();
  if (shards_.empty()) retention_check_.stop();
}

void Coordinator::expire_offsets() {
  for (const auto& [partition, shard] : shards_) {
    if (!shard->loading()) shard->expire_offsets();
  }
  retention_check_.start(settings_.offsets_retention_check_interval);
}

Result<Shard*, ErrorCode> Coordinator::shard_of(const std::string& group, EmptyId empty_id) {
  if (group.size() > longest_stored_string || (group.empty() && empty_id == EmptyId::invalid)) {
    return ErrorCode::invalid_group_id;
  }
  if (shards_.empty()) return ErrorCode::not_coordinator;
  const auto found = shards_.find(partition_for(group, journal_.partition_count()));
  if (found == shards_.end()) return ErrorCode::not_coordinator;
  if (found->second->loading()) {
    runtime_.probe("group.request-during-load");
    return ErrorCode::coordinator_load_in_progress;
  }
  if (runtime_.perturbed("broker.coordinator-is-unavailable")) {
    return ErrorCode::coordinator_not_available;
  }
  return found->second.get();
}

void Coordinator::handle(const wire::JoinGroupRequest& request, const RequestContext& context,
                         Callback<wire::JoinGroupResponse> reply) {
  const auto refuse = [&](ErrorCode error) {
    reply({.error_code = error, .member_id = request.member_id});
  };
  const auto shard = shard_of(request.group_id, EmptyId::invalid);
  if (!shard) return refuse(shard.error());
  if (request.session_timeout_ms < settings_.group_min_session_timeout ||
      request.session_timeout_ms > settings_.group_max_session_timeout) {
    return refuse(ErrorCode::invalid_session_timeout);
  }
  if (!request.member_id.empty() && (*shard)->find(request.group_id) == nullptr) {
    return refuse(ErrorCode::unknown_member_id);
  }
  (*shard)->find_or_create(request.group_id).join(request, context, std::move(reply));
}

void Coordinator::handle(const wire::SyncGroupRequest& request, const RequestContext& /*context*/,
                         Callback<wire::SyncGroupResponse> reply) {
  const auto shard = shard_of(request.group_id, EmptyId::invalid);
  if (!shard) {
    // The rebalance that this belongs to ended with the last coordinator.
    const bool loading = shard.error() == ErrorCode::coordinator_load_in_progress;
    return reply({.error_code = loading ? ErrorCode::rebalance_in_progress : shard.error()});
  }
  HostedGroup* group = (*shard)->find(request.group_id);
  if (group == nullptr) return reply({.error_code = ErrorCode::unknown_member_id});
  group->sync(request, std::move(reply));
}

void Coordinator::handle(const wire::HeartbeatRequest& request, const RequestContext& /*context*/,
                         Callback<wire::HeartbeatResponse> reply) {
  const auto shard = shard_of(request.group_id, EmptyId::invalid);
  if (!shard) {
    // Sessions start afresh after the load, so the member has nothing to do meanwhile.
    const bool loading = shard.error() == ErrorCode::coordinator_load_in_progress;
    return reply({.error_code = loading ? ErrorCode::none : shard.error()});
  }
  HostedGroup* group = (*shard)->find(request.group_id);
  reply(
      {.error_code = group != nullptr ? group->heartbeat(request) : ErrorCode::unknown_member_id});
}

void Coordinator::handle(const wire::LeaveGroupRequest& request, const RequestContext& context,
                         Callback<wire::LeaveGroupResponse> reply) {
  const auto shard = shard_of(request.group_id, EmptyId::invalid);
  if (!shard) return reply({.error_code = shard.error()});
  HostedGroup* group = (*shard)->find(request.group_id);
  const auto leave = [&](const wire::LeaveGroupRequest::Member& leaver) {
    return group != nullptr ? group->leave(leaver) : ErrorCode::unknown_member_id;
  };
  if (context.version < first_version_with_many_leavers) {
    return reply({.error_code = leave({request.member_id})});
  }
  wire::LeaveGroupResponse response;
  for (const auto& leaver : request.members) {
    response.members.push_back({leaver.member_id, leaver.group_instance_id, leave(leaver)});
  }
  reply(std::move(response));
}

void Coordinator::handle(const wire::OffsetCommitRequest& request,
                         const RequestContext& /*context*/,
                         Callback<wire::OffsetCommitResponse> reply) {
  commit(request, {}, std::move(reply));
}

void Coordinator::commit(const wire::OffsetCommitRequest& request,
                         const wire::ProducerStamp& producer,
                         Callback<wire::OffsetCommitResponse> reply) {
  const auto shard = shard_of(request.group_id, EmptyId::valid);
  if (!shard) return reply(answer_commit(request, shard.error()));
  // Only a consumer outside any generation may start a group by committing. Any other commit is a
  // late one from a member of a group that has gone (KAFKA-2596).
  if (request.generation_id.valid() && (*shard)->find(request.group_id) == nullptr) {
    return reply(answer_commit(request, ErrorCode::illegal_generation));
  }
  (*shard)->find_or_create(request.group_id).commit(request, producer, std::move(reply));
}

void Coordinator::write_marker(std::int32_t partition, const wire::Marker& marker,
                               Callback<ErrorCode> done) {
  const auto found = shards_.find(partition);
  if (found == shards_.end()) return done(ErrorCode::not_leader_or_follower);
  if (found->second->loading()) {
    runtime_.probe("group.marker-during-load");
    return done(ErrorCode::coordinator_load_in_progress);
  }
  found->second->write_marker(marker, std::move(done));
}

void Coordinator::handle(const wire::OffsetFetchRequest& request, const RequestContext& /*context*/,
                         Callback<wire::OffsetFetchResponse> reply) {
  const auto shard = shard_of(request.group_id, EmptyId::valid);
  if (!shard) return reply(answer_fetch(request, {}, shard.error()));
  const HostedGroup* group = (*shard)->find(request.group_id);
  if (group == nullptr) return reply(answer_fetch(request, {}));
  const bool stable = request.require_stable && !runtime_.has(Defect::unstable_offset_fetch);
  auto response = answer_fetch(request, group->offsets(), ErrorCode::none, stable);
  for (const auto& topic : response.topics) {
    runtime_.charge(Work::partition, topic.partitions.size());
    for (const auto& partition : topic.partitions) {
      if (partition.error_code != ErrorCode::none) runtime_.probe("group.offset-is-unstable");
    }
  }
  reply(std::move(response));
}

void Coordinator::handle(const wire::DescribeGroupsRequest& request,
                         const RequestContext& /*context*/,
                         Callback<wire::DescribeGroupsResponse> reply) {
  wire::DescribeGroupsResponse response;
  for (const std::string& id : request.groups) {
    auto& described = response.groups.emplace_back();
    if (const auto shard = shard_of(id, EmptyId::valid); !shard) {
      described.error_code = shard.error();
    } else if (const HostedGroup* group = (*shard)->find(id)) {
      described = group->group().describe();
    } else {
      described.group_state = "Dead";
    }
    described.group_id = id;
  }
  reply(std::move(response));
}

void Coordinator::handle(const wire::ListGroupsRequest& request, const RequestContext& /*context*/,
                         Callback<wire::ListGroupsResponse> reply) {
  const auto& wanted = request.states_filter;
  wire::ListGroupsResponse response;
  for (const auto& [partition, shard] : shards_) {
    if (shard->loading()) {
      response.error_code = ErrorCode::coordinator_load_in_progress;
      continue;
    }
    for (const auto& [id, hosted] : shard->groups()) {
      const std::string state(name(hosted.group().state()));
      const auto matches = [&](const std::string& filter) {
        return equal_but_for_case(filter, state);
      };
      if (wanted.empty() || std::any_of(wanted.begin(), wanted.end(), matches)) {
        response.groups.push_back({id, hosted.group().protocol_type(), state});
      }
    }
  }
  reply(std::move(response));
}

void Coordinator::handle(const wire::DeleteGroupsRequest& request,
                         const RequestContext& /*context*/,
                         Callback<wire::DeleteGroupsResponse> reply) {
  if (request.groups_names.empty()) return reply({});
  struct Gathering {
    std::size_t expected;
    Callback<wire::DeleteGroupsResponse> reply;
    wire::DeleteGroupsResponse response;
  };
  const auto gathering =
      std::make_shared<Gathering>(Gathering{request.groups_names.size(), std::move(reply)});
  for (const std::string& id : request.groups_names) {
    const auto done = [gathering, id = id](ErrorCode error) {
      auto& results = gathering->response.results;
      results.push_back({id, error});
      if (results.size() == gathering->expected) gathering->reply(std::move(gathering->response));
    };
    if (const auto shard = shard_of(id, EmptyId::valid)) {
      (*shard)->erase(id, done);
    } else {
      done(shard.error());
    }
  }
}

void Coordinator::handle(const wire::OffsetDeleteRequest& request,
                         const RequestContext& /*context*/,
                         Callback<wire::OffsetDeleteResponse> reply) {
  const auto shard = shard_of(request.group_id, EmptyId::invalid);
  if (!shard) return reply({.error_code = shard.error()});
  HostedGroup* group = (*shard)->find(request.group_id);
  if (group == nullptr) return reply({.error_code = ErrorCode::group_id_not_found});
  group->delete_offsets(request, std::move(reply));
}

}  // namespace faultline::group
