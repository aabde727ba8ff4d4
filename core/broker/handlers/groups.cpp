#include <set>

#include "core/broker/handlers/handlers.hpp"
#include "core/group/answers.hpp"
#include "core/wire/messages/find_coordinator.hpp"

namespace faultline::broker {
namespace {

const wire::BrokerInfo* coordinator_of(Node& node, const std::string& group) {
  const std::int32_t partitions = node.journal.partition_count();
  if (partitions == 0) {
    node.auto_creator.request(std::string(offsets_topic));
    return nullptr;
  }
  const auto* state =
      node.cluster().partition(offsets_topic, group::partition_for(group, partitions));
  if (!state->leader.valid()) node.runtime.probe("broker.coordinator-is-offline");
  return node.cluster().broker(state->leader);
}

void serve_find_coordinator(Node& node, Caller& caller, wire::FindCoordinatorRequest& request) {
  using Request = wire::FindCoordinatorRequest;
  if (request.key_type == wire::CoordinatorType::transaction) {
    return caller.reply<Request>({.error_code = no_transactions,
                                  .error_message = "This cluster does not support transactions."});
  }
  if (request.key_type != wire::CoordinatorType::group) {
    return caller.reply<Request>({.error_code = ErrorCode::invalid_request,
                                  .error_message = "This broker coordinates only groups."});
  }
  const wire::BrokerInfo* coordinator = coordinator_of(node, request.key);
  if (coordinator == nullptr) {
    return caller.reply<Request>({.error_code = ErrorCode::coordinator_not_available});
  }
  const auto& [host, port] = address_for(caller, *coordinator);
  caller.reply<Request>({.node_id = coordinator->id, .host = host, .port = port});
}

template <class Request>
void ask_coordinator(Node& node, Caller& caller, Request& request,
                     Callback<typename Request::Response> reply) {
  const std::string client_id = caller.header().client_id.value_or("");
  node.groups.handle(
      request, {.client_id = client_id, .client_host = caller.host(), .version = caller.version()},
      std::move(reply));
}

template <class Request>
void serve_by_coordinator(Node& node, Caller& caller, Request& request) {
  ask_coordinator(node, caller, request, caller.reply_callback<Request>());
}

void serve_join_group(Node& node, Caller& caller, wire::JoinGroupRequest& request) {
  constexpr std::int16_t first_with_null_protocol = 7;
  Callback<wire::JoinGroupResponse> reply = [&caller](wire::JoinGroupResponse response) {
    if (response.error_code != ErrorCode::none && caller.version() >= first_with_null_protocol) {
      response.protocol_name.reset();
    }
    caller.reply<wire::JoinGroupRequest>(response);
  };
  caller.scope().keep(reply.handle());
  ask_coordinator(node, caller, request, std::move(reply));
}

void serve_sync_group(Node& node, Caller& caller, wire::SyncGroupRequest& request) {
  constexpr std::int16_t first_with_protocol = 5;
  if (caller.version() < first_with_protocol || (request.protocol_type && request.protocol_name)) {
    return serve_by_coordinator(node, caller, request);
  }
  caller.reply<wire::SyncGroupRequest>({.error_code = ErrorCode::inconsistent_group_protocol});
}

/// Kafka describes a group or an offset as often as a request names it. So that a small request
/// cannot stand for a huge answer, only this many repeats are served.
constexpr int most_repeats = 10;

void drop_repeated_groups(std::vector<std::string>& groups, int spared) {
  std::set<std::string> seen;
  std::erase_if(groups,
                [&](const std::string& id) { return !seen.insert(id).second && --spared < 0; });
}

template <class Topic>
void drop_repeated_partitions(std::vector<Topic>& topics, int spared) {
  std::map<std::string_view, std::set<std::int32_t>> named;
  for (auto& [topic, indexes] : topics) {
    auto& seen = named[topic];
    std::erase_if(indexes,
                  [&](std::int32_t index) { return !seen.insert(index).second && --spared < 0; });
  }
}

void serve_describe_groups(Node& node, Caller& caller, wire::DescribeGroupsRequest& request) {
  drop_repeated_groups(request.groups, most_repeats);
  serve_by_coordinator(node, caller, request);
}

void serve_delete_groups(Node& node, Caller& caller, wire::DeleteGroupsRequest& request) {
  drop_repeated_groups(request.groups_names, 0);
  serve_by_coordinator(node, caller, request);
}

void serve_offset_fetch(Node& node, Caller& caller, wire::OffsetFetchRequest& request) {
  if (request.topics) drop_repeated_partitions(*request.topics, most_repeats);
  serve_by_coordinator(node, caller, request);
}

void serve_offset_delete(Node& node, Caller& caller, wire::OffsetDeleteRequest& request) {
  drop_repeated_partitions(request.topics, 0);
  serve_by_coordinator(node, caller, request);
}

void serve_offset_commit(Node& node, Caller& caller, wire::OffsetCommitRequest& request) {
  // Each offset is stored with the group's id, so a small request can stand for a huge batch.
  std::int64_t least_bytes = 0;
  for (const auto& topic : request.topics) {
    least_bytes += std::ssize(topic.partitions) * std::ssize(request.group_id);
  }
  if (least_bytes <= node.settings.socket_request_max_bytes) {
    return serve_by_coordinator(node, caller, request);
  }
  caller.reply<wire::OffsetCommitRequest>(
      group::answer_commit(request, ErrorCode::invalid_commit_offset_size));
}

}  // namespace

void add_group_handlers(ApiTable& apis) {
  apis.add(serve_find_coordinator);
  apis.add(serve_join_group);
  apis.add(serve_sync_group);
  apis.add(serve_by_coordinator<wire::HeartbeatRequest>);
  apis.add(serve_by_coordinator<wire::LeaveGroupRequest>);
  apis.add(serve_offset_commit);
  apis.add(serve_offset_fetch);
  apis.add(serve_offset_delete);
  apis.add(serve_describe_groups);
  apis.add(serve_by_coordinator<wire::ListGroupsRequest>);
  apis.add(serve_delete_groups);
}

}  // namespace faultline::broker
