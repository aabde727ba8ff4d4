#include "core/broker/handlers/coordination.hpp"
#include "core/broker/handlers/handlers.hpp"
#include "core/group/answers.hpp"
#include "core/wire/messages/add_offsets_to_txn.hpp"
#include "core/wire/messages/add_partitions_to_txn.hpp"
#include "core/wire/messages/end_txn.hpp"

namespace faultline::broker {
namespace {

/// The first version in which each API can say PRODUCER_FENCED.
constexpr std::int16_t init_knows_fenced = 4;
constexpr std::int16_t others_know_fenced = 2;

ErrorCode for_version(ErrorCode error, const Caller& caller, std::int16_t knows_fenced) {
  const bool too_new = error == ErrorCode::producer_fenced && caller.version() < knows_fenced;
  return too_new ? ErrorCode::invalid_producer_epoch : error;
}

transaction::Identity identity_in(const auto& request) {
  return {request.producer_id, request.producer_epoch};
}

/// For a response that is no more than an error.
template <class Request>
Callback<ErrorCode> reply_with_error(Caller& caller) {
  return within_request<ErrorCode>(caller, [&caller](ErrorCode error) {
    caller.reply<Request>({.error_code = for_version(error, caller, others_know_fenced)});
  });
}

/// `fresh` is none if it was not asked for, or ZooKeeper did not give one.
void initialize_producer(Node& node, Caller& caller, const wire::InitProducerIdRequest& request,
                         ProducerId fresh) {
  const auto reply = [&caller](wire::InitProducerIdResponse response) {
    response.error_code = for_version(response.error_code, caller, init_knows_fenced);
    caller.reply<wire::InitProducerIdRequest>(response);
  };
  if (request.transactional_id) {
    return node.transactions.initialize(
        request, fresh, within_request<wire::InitProducerIdResponse>(caller, reply));
  }
  if (!fresh.valid()) return reply({.error_code = ErrorCode::coordinator_load_in_progress});
  reply({.producer_id = fresh, .producer_epoch = ProducerEpoch(0)});
}

void serve_init_producer_id(Node& node, Caller& caller, wire::InitProducerIdRequest& request) {
  using Request = wire::InitProducerIdRequest;
  const auto& id = request.transactional_id;
  if (id == "" || request.producer_id.valid() != request.producer_epoch.valid()) {
    return caller.reply<Request>({.error_code = ErrorCode::invalid_request});
  }
  if (id && !node.transactions.needs_producer_id(*id)) {
    return initialize_producer(node, caller, request, {});
  }
  caller.scope().keep(
      node.membership.producer_ids().allocate([&node, &caller, request](ProducerId fresh) {
        initialize_producer(node, caller, request, fresh);
      }));
  caller.set_timeout(node.settings.zookeeper_session_timeout, [&caller] {
    caller.reply<Request>({.error_code = ErrorCode::coordinator_load_in_progress});
  });
}

ErrorCode check_addable(const Node& node, const std::string& topic, std::int32_t index) {
  if (is_internal_topic(topic)) return ErrorCode::topic_authorization_failed;
  const bool exists = node.cluster().partition(topic, index) != nullptr;
  return exists ? ErrorCode::none : ErrorCode::unknown_topic_or_partition;
}

void serve_add_partitions(Node& node, Caller& caller, wire::AddPartitionsToTxnRequest& request) {
  wire::AddPartitionsToTxnResponse response;
  bool any_refused = false;
  for (const auto& [topic, indexes] : request.topics) {
    response.results.push_back({topic});
    for (const std::int32_t index : indexes) {
      const ErrorCode error = check_addable(node, topic, index);
      response.results.back().partitions.push_back({index, error});
      any_refused |= error != ErrorCode::none;
    }
  }
  auto reply = [&caller, response = std::move(response)](ErrorCode error) mutable {
    group::report_to_the_rest(response.results, for_version(error, caller, others_know_fenced));
    caller.reply<wire::AddPartitionsToTxnRequest>(response);
  };
  if (any_refused) return reply(ErrorCode::operation_not_attempted);
  node.transactions.add(request.transactional_id, identity_in(request),
                        wire::flatten(request.topics),
                        within_request<ErrorCode>(caller, std::move(reply)));
}

void serve_add_offsets(Node& node, Caller& caller, wire::AddOffsetsToTxnRequest& request) {
  auto reply = reply_with_error<wire::AddOffsetsToTxnRequest>(caller);
  const auto partition = node.offsets_journal.partition_for(request.group_id);
  if (!partition) {
    // A marker for a topic that does not exist yet would be dropped as one for a deleted topic.
    node.auto_creator.request(std::string(offsets_topic));
    return reply(ErrorCode::coordinator_load_in_progress);
  }
  node.transactions.add(request.transactional_id, identity_in(request), {&*partition, 1},
                        std::move(reply));
}

void serve_end_txn(Node& node, Caller& caller, wire::EndTxnRequest& request) {
  node.transactions.end(request.transactional_id, identity_in(request), request.committed,
                        reply_with_error<wire::EndTxnRequest>(caller));
}

void serve_confirm_writes(Node& node, Caller& caller, wire::ConfirmWritesRequest& request) {
  caller.reply<wire::ConfirmWritesRequest>(node.transactions.confirm(request));
}

void serve_describe_transactions(Node& node, Caller& caller,
                                 wire::DescribeTransactionsRequest& request) {
  drop_repeated_ids(request.transactional_ids, most_repeats);
  wire::DescribeTransactionsResponse response;
  for (const std::string& id : request.transactional_ids) {
    response.transaction_states.push_back(node.transactions.describe(id));
  }
  caller.reply<wire::DescribeTransactionsRequest>(response);
}

void serve_list_transactions(Node& node, Caller& caller, wire::ListTransactionsRequest& request) {
  caller.reply<wire::ListTransactionsRequest>(node.transactions.list(request));
}

}  // namespace

void add_transaction_handlers(ApiTable& apis) {
  apis.add(serve_init_producer_id);
  apis.add(serve_add_partitions);
  apis.add(serve_add_offsets);
  apis.add(serve_end_txn);
  apis.add(serve_write_txn_markers);
  apis.add(serve_confirm_writes);
  apis.add(serve_describe_transactions);
  apis.add(serve_list_transactions);
}

}  // namespace faultline::broker
