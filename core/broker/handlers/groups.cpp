#include "core/broker/handlers/handlers.hpp"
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
  return node.cluster().broker(state->leader);
}

void serve_find_coordinator(Node& node, Caller& caller, wire::FindCoordinatorRequest& request) {
  using Request = wire::FindCoordinatorRequest;
  if (request.key_type != wire::CoordinatorType::group) {
    return caller.reply<Request>({.error_code = ErrorCode::invalid_request,
                                  .error_message = "This broker coordinates only groups."});
  }
  const wire::BrokerInfo* coordinator = coordinator_of(node, request.key);
  if (coordinator == nullptr) {
    return caller.reply<Request>({.error_code = ErrorCode::coordinator_not_available});
  }
  caller.reply<Request>({.node_id = coordinator->id,
                         .host = coordinator->for_clients.host,
                         .port = coordinator->for_clients.port});
}

template <class Request>
void serve_by_coordinator(Node& node, Caller& caller, Request& request) {
  const std::string client_id = caller.header().client_id.value_or("");
  node.groups.handle(
      request, {.client_id = client_id, .client_host = caller.host(), .version = caller.version()},
      caller.reply_callback<Request>());
}

}  // namespace

void add_group_handlers(ApiTable& apis) {
  apis.add(serve_find_coordinator);
  apis.add(serve_by_coordinator<wire::JoinGroupRequest>);
  apis.add(serve_by_coordinator<wire::SyncGroupRequest>);
  apis.add(serve_by_coordinator<wire::HeartbeatRequest>);
  apis.add(serve_by_coordinator<wire::LeaveGroupRequest>);
  apis.add(serve_by_coordinator<wire::OffsetCommitRequest>);
  apis.add(serve_by_coordinator<wire::OffsetFetchRequest>);
  apis.add(serve_by_coordinator<wire::OffsetDeleteRequest>);
  apis.add(serve_by_coordinator<wire::DescribeGroupsRequest>);
  apis.add(serve_by_coordinator<wire::ListGroupsRequest>);
  apis.add(serve_by_coordinator<wire::DeleteGroupsRequest>);
}

}  // namespace faultline::broker
