#include "scenarios/cluster/simulated/reply_faults.hpp"

#include <algorithm>

#include "core/group/answers.hpp"
#include "core/wire/messages/add_offsets_to_txn.hpp"
#include "core/wire/messages/add_partitions_to_txn.hpp"
#include "core/wire/messages/end_txn.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/heartbeat.hpp"
#include "core/wire/messages/init_producer_id.hpp"
#include "core/wire/messages/join_group.hpp"
#include "core/wire/messages/leave_group.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/metadata.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "core/wire/messages/produce.hpp"
#include "core/wire/messages/sync_group.hpp"
#include "core/wire/messages/txn_offset_commit.hpp"

namespace faultline::scenario {
namespace {

/// For the responses that have one error code for all.
template <class Request>
typename Request::Response refuse(const Request& /*request*/, wire::ErrorCode error) {
  typename Request::Response response;
  response.error_code = error;
  return response;
}

wire::ProduceResponse refuse(const wire::ProduceRequest& request, wire::ErrorCode error) {
  wire::ProduceResponse response;
  for (const auto& [topic, partitions] : request.topic_data) {
    response.responses.push_back({topic});
    for (const auto& each : partitions) {
      response.responses.back().partition_responses.push_back({each.index, error});
    }
  }
  return response;
}

/// It ends the fetch session, which has missed a request.
wire::FetchResponse refuse(const wire::FetchRequest& request, wire::ErrorCode error) {
  wire::FetchResponse response;
  if (request.topics.empty()) response.error_code = error;
  for (const auto& [topic, partitions] : request.topics) {
    for (const auto& each : partitions) {
      wire::partitions_of(response.responses, topic).push_back({each.partition, error});
    }
  }
  return response;
}

wire::ListOffsetsResponse refuse(const wire::ListOffsetsRequest& request, wire::ErrorCode error) {
  wire::ListOffsetsResponse response;
  for (const auto& [topic, partitions] : request.topics) {
    response.topics.push_back({topic});
    for (const auto& each : partitions) {
      response.topics.back().partitions.push_back({each.partition_index, error});
    }
  }
  return response;
}

wire::OffsetCommitResponse refuse(const wire::OffsetCommitRequest& request, wire::ErrorCode error) {
  return group::answer_commit(request, error);
}

wire::OffsetFetchResponse refuse(const wire::OffsetFetchRequest& request, wire::ErrorCode error) {
  return group::answer_fetch(request, {}, error);
}

wire::AddPartitionsToTxnResponse refuse(const wire::AddPartitionsToTxnRequest& request,
                                        wire::ErrorCode error) {
  wire::AddPartitionsToTxnResponse response;
  for (const auto& [topic, partitions] : request.topics) {
    response.results.push_back({topic});
    for (const auto index : partitions)
      response.results.back().partitions.push_back({index, error});
  }
  return response;
}

wire::TxnOffsetCommitResponse refuse(const wire::TxnOffsetCommitRequest& request,
                                     wire::ErrorCode error) {
  wire::TxnOffsetCommitResponse response;
  for (const auto& [topic, partitions] : request.topics) {
    response.topics.push_back({topic});
    for (const auto& each : partitions) {
      response.topics.back().partitions.push_back({each.partition_index, error});
    }
  }
  return response;
}

template <class Request>
Refusal refusal_for(const wire::RequestHeader& header, const Request& request,
                    wire::ErrorCode error) {
  return [frame = wire::encode_response<Request>(refuse(request, error), header.api_version,
                                                 header.correlation_id)](const Payload& /*reply*/) {
    return frame;
  };
}

/// It keeps the list of brokers. Clients ignore a reply that has none, errors and all.
Refusal refusal_for(const wire::RequestHeader& header, const wire::MetadataRequest& /*request*/,
                    wire::ErrorCode error) {
  return [version = header.api_version, error](Payload reply) {
    wire::Decoder frame(std::move(reply), {});
    const auto id = wire::decode_response_header(frame, wire::MetadataRequest::api, version);
    wire::MetadataResponse response;
    frame(response);
    for (auto& topic : response.topics) topic = {error, topic.name, topic.topic_id};
    return wire::encode_response<wire::MetadataRequest>(response, version, id);
  };
}

template <class Request, class... Others>
Refusal refusal_among(const wire::RequestHeader& header, wire::Decoder& frame,
                      wire::ErrorCode error) {
  if (header.api_key == Request::api.key && Request::api.supports(header.api_version)) {
    const auto request = wire::decode_request<Request>(frame, header.api_version);
    return request ? refusal_for(header, *request, error) : nullptr;
  }
  if constexpr (sizeof...(Others) > 0) return refusal_among<Others...>(header, frame, error);
  return nullptr;
}

}  // namespace

Refusal refusal_of(const wire::RequestHeader& header, wire::Decoder frame, wire::ErrorCode error) {
  using namespace wire;
  return refusal_among<ProduceRequest, FetchRequest, ListOffsetsRequest, MetadataRequest,
                       OffsetCommitRequest, OffsetFetchRequest, FindCoordinatorRequest,
                       JoinGroupRequest, HeartbeatRequest, LeaveGroupRequest, SyncGroupRequest,
                       InitProducerIdRequest, AddPartitionsToTxnRequest, AddOffsetsToTxnRequest,
                       EndTxnRequest, TxnOffsetCommitRequest>(header, frame, error);
}

bool reaches_the_broker(const Fault& fault) {
  // Kafka gives these two errors only to a write that it has appended.
  const bool follows_an_append = fault.error == wire::ErrorCode::request_timed_out ||
                                 fault.error == wire::ErrorCode::not_enough_replicas_after_append;
  return fault.api == wire::ApiKey::metadata ||
         (fault.api == wire::ApiKey::produce && follows_an_append);
}

std::function<bool()> ReplyFaults::add(const Fault& fault, std::set<std::string> hosts) {
  return [this, rule = rules_.insert(rules_.end(), {fault, std::move(hosts)})] {
    const bool struck = rule->strikes > 0;
    rules_.erase(rule);
    return struck;
  };
}

const Fault* ReplyFaults::strike(FaultKind kind, const Exchange& exchange) {
  const auto names_client = [&](const Target& target) {
    return target.kind == TargetKind::client && target.name == exchange.header.client_id;
  };
  for (auto& [fault, hosts, strikes] : rules_) {
    if (fault.kind != kind || fault.api != exchange.header.api_key || strikes == fault.count) {
      continue;
    }
    if (hosts.contains(exchange.client) || hosts.contains(exchange.broker) ||
        std::ranges::any_of(fault.targets, names_client)) {
      ++strikes;
      return &fault;
    }
  }
  return nullptr;
}

}  // namespace faultline::scenario
