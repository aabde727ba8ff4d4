#include <set>

#include "core/broker/handlers/coordination.hpp"
#include "core/broker/handlers/handlers.hpp"
#include "core/group/answers.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/txn_offset_commit.hpp"

namespace faultline::broker {
namespace {

const wire::BrokerInfo* coordinator_of(Node& node, const TopicJournal& journal,
                                       const std::string& id) {
  const auto partition = journal.partition_for(id);
  if (!partition) {
    node.auto_creator.request(std::string(journal.topic()));
    return nullptr;
  }
  const auto* state = node.cluster().partition(partition->topic, partition->partition);
  if (!state->leader.valid()) node.runtime.probe("broker.coordinator-is-offline");
  return node.cluster().broker(state->leader);
}

void serve_find_coordinator(Node& node, Caller& caller, wire::FindCoordinatorRequest& request) {
  using Request = wire::FindCoordinatorRequest;
  const bool of_group = request.key_type == wire::CoordinatorType::group;
  if (!of_group && request.key_type != wire::CoordinatorType::transaction) {
    return caller.reply<Request>(
        {.error_code = ErrorCode::invalid_request,
         .error_message = "This broker coordinates only groups and transactions."});
  }
  const wire::BrokerInfo* coordinator = coordinator_of(
      node, of_group ? node.offsets_journal : node.transactions_journal, request.key);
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
  const auto reply = [&caller](wire::JoinGroupResponse response) {
    if (response.error_code != ErrorCode::none && caller.version() >= first_with_null_protocol) {
      response.protocol_name.reset();
    }
    caller.reply<wire::JoinGroupRequest>(response);
  };
  ask_coordinator(node, caller, request, within_request<wire::JoinGroupResponse>(caller, reply));
}

void serve_sync_group(Node& node, Caller& caller, wire::SyncGroupRequest& request) {
  constexpr std::int16_t first_with_protocol = 5;
  if (caller.version() < first_with_protocol || (request.protocol_type && request.protocol_name)) {
    return serve_by_coordinator(node, caller, request);
  }
  caller.reply<wire::SyncGroupRequest>({.error_code = ErrorCode::inconsistent_group_protocol});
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
  drop_repeated_ids(request.groups, most_repeats);
  serve_by_coordinator(node, caller, request);
}

void serve_delete_groups(Node& node, Caller& caller, wire::DeleteGroupsRequest& request) {
  drop_repeated_ids(request.groups_names, 0);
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

/// Each offset is stored with the group's id, so a small request can stand for a huge batch.
bool is_too_large(const Node& node, const wire::OffsetCommitRequest& request) {
  std::int64_t least_bytes = 0;
  for (const auto& topic : request.topics) {
    least_bytes += std::ssize(topic.partitions) * std::ssize(request.group_id);
  }
  return least_bytes > node.settings.socket_request_max_bytes;
}

void serve_offset_commit(Node& node, Caller& caller, wire::OffsetCommitRequest& request) {
  if (!is_too_large(node, request)) return serve_by_coordinator(node, caller, request);
  caller.reply<wire::OffsetCommitRequest>(
      group::answer_commit(request, ErrorCode::invalid_commit_offset_size));
}

wire::OffsetCommitRequest as_plain_commit(const wire::TxnOffsetCommitRequest& request) {
  wire::OffsetCommitRequest commit{request.group_id, request.generation_id, request.member_id,
                                   request.group_instance_id};
  for (const auto& [topic, partitions] : request.topics) {
    commit.topics.push_back({topic});
    for (const auto& [index, offset, leader_epoch, metadata] : partitions) {
      commit.topics.back().partitions.push_back({index, offset, leader_epoch, metadata});
    }
  }
  return commit;
}

void serve_txn_offset_commit(Node& node, Caller& caller, wire::TxnOffsetCommitRequest& request) {
  wire::OffsetCommitRequest commit = as_plain_commit(request);
  const auto reply = [&caller](const wire::OffsetCommitResponse& response) {
    caller.reply<wire::TxnOffsetCommitRequest>({.topics = response.topics});
  };
  const auto refuse = [&](ErrorCode error) { reply(group::answer_commit(commit, error)); };
  const auto partition = node.offsets_journal.partition_for(request.group_id);
  if (request.group_id.empty()) return refuse(ErrorCode::invalid_group_id);
  if (!request.producer_id.valid()) return refuse(ErrorCode::invalid_producer_id_mapping);
  if (!request.producer_epoch.valid()) return refuse(ErrorCode::invalid_producer_epoch);
  if (is_too_large(node, commit)) return refuse(ErrorCode::invalid_commit_offset_size);
  if (!partition) return refuse(ErrorCode::not_coordinator);

  // The member is checked last, in one step with the append.
  const wire::ProducerStamp producer{
      .id = request.producer_id, .epoch = request.producer_epoch, .transactional = true};
  node.gate.admit(std::move(request.transactional_id), {{*partition, producer}},
                  within_request<std::vector<ErrorCode>>(
                      caller, [&node, &caller, commit = std::move(commit), producer,
                               reply](const std::vector<ErrorCode>& verdicts) {
                        ErrorCode error = verdicts.front();
                        if (wire::retriable(error)) error = ErrorCode::coordinator_load_in_progress;
                        if (error != ErrorCode::none)
                          return reply(group::answer_commit(commit, error));
                        node.groups.commit(
                            commit, producer,
                            within_request<wire::OffsetCommitResponse>(caller, reply));
                      }));
}

}  // namespace

void add_group_handlers(ApiTable& apis) {
  apis.add(serve_find_coordinator);
  apis.add(serve_join_group);
  apis.add(serve_sync_group);
  apis.add(serve_by_coordinator<wire::HeartbeatRequest>);
  apis.add(serve_by_coordinator<wire::LeaveGroupRequest>);
  apis.add(serve_offset_commit);
  apis.add(serve_txn_offset_commit);
  apis.add(serve_offset_fetch);
  apis.add(serve_offset_delete);
  apis.add(serve_describe_groups);
  apis.add(serve_by_coordinator<wire::ListGroupsRequest>);
  apis.add(serve_delete_groups);
}

}  // namespace faultline::broker
