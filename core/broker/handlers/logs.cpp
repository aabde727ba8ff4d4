#include <set>

#include "core/broker/handlers/handlers.hpp"
#include "core/wire/messages/delete_records.hpp"
#include "core/wire/messages/describe_log_dirs.hpp"
#include "core/wire/messages/describe_producers.hpp"

namespace faultline::broker {
namespace {

using PartitionNames = std::set<std::pair<std::string_view, std::int32_t>>;

void serve_describe_log_dirs(Node& node, Caller& caller, wire::DescribeLogDirsRequest& request) {
  PartitionNames wanted;
  if (request.topics) {
    for (const auto& [topic, indexes] : *request.topics) {
      for (const std::int32_t index : indexes) wanted.emplace(topic, index);
    }
  }
  wire::DescribeLogDirsResponse response{.results = {{.log_dir = node.settings.log_dir}}};
  auto& topics = response.results.front().topics;
  for (const auto& [name, replica] : node.replicas.all()) {
    if (request.topics && !wanted.contains({name.topic, name.partition})) continue;
    if (topics.empty() || topics.back().name != name.topic) topics.push_back({name.topic});
    topics.back().partitions.push_back(
        {name.partition, static_cast<std::int64_t>(replica.log().size_in_bytes())});
  }
  caller.reply<wire::DescribeLogDirsRequest>(response);
}

void serve_describe_producers(Node& node, Caller& caller, wire::DescribeProducersRequest& request) {
  wire::DescribeProducersResponse response;
  PartitionNames answered;
  for (const auto& [topic, indexes] : request.topics) {
    response.topics.push_back({.name = topic});
    for (const std::int32_t index : indexes) {
      if (!answered.emplace(topic, index).second) continue;
      auto& answer = response.topics.back().partitions.emplace_back();
      answer.partition_index = index;
      if (!wire::is_legal_topic_name(topic)) {
        answer.error_code = ErrorCode::invalid_topic_exception;
        continue;
      }
      const auto replica = node.replicas.find({topic, index});
      if (!replica) {
        answer.error_code = replica.error();
        continue;
      }
      for (const auto& [id, producer] : (*replica)->log().producers().all()) {
        answer.active_producers.push_back({id, producer.epoch.value, producer.last_sequence(),
                                           producer.last_timestamp, producer.coordinator_epoch,
                                           producer.transaction_start});
      }
    }
  }
  caller.reply<wire::DescribeProducersRequest>(response);
}

/// A response, some of whose partitions still wait for their replicas or for the disk.
struct PendingDeletion {
  wire::DeleteRecordsResponse response;
  std::size_t waiting = 0;
};

/// Fills in `outcome` once the start is durable here, and every live replica has moved its own.
void await_deletion(replication::Replica& leader, Offset start, Caller& caller,
                    const std::shared_ptr<PendingDeletion>& pending,
                    wire::DeleteRecordsResponse::Partition& outcome) {
  const auto finish = [&caller, pending, &outcome](ErrorCode error, Offset low_watermark) {
    outcome = {outcome.partition_index, low_watermark, error};
    if (--pending->waiting == 0) caller.reply<wire::DeleteRecordsRequest>(pending->response);
  };
  outcome.error_code = ErrorCode::request_timed_out;  // unless the wait ends first
  ++pending->waiting;
  caller.scope().keep(
      leader.await_low_watermark(start, [&leader, &caller, finish](ErrorCode error) {
        if (error != ErrorCode::none) return finish(error, Offset());
        caller.scope().keep(
            leader.log().save_start(std::bind_front(finish, error, leader.low_watermark())));
      }));
}

void serve_delete_records(Node& node, Caller& caller, wire::DeleteRecordsRequest& request) {
  const auto pending = std::make_shared<PendingDeletion>();
  // Waiters point into these lists, which therefore never grow past what is reserved.
  pending->response.topics.reserve(request.topics.size());
  for (const auto& [topic, partitions] : request.topics) {
    pending->response.topics.push_back({topic});
    auto& outcomes = pending->response.topics.back().partitions;
    outcomes.reserve(partitions.size());
    for (const auto& [index, offset] : partitions) {
      outcomes.push_back({index});
      const auto leader = is_internal_topic(topic) ? ErrorCode::invalid_topic_exception
                                                   : node.replicas.leader_of({topic, index});
      const auto start = leader ? (*leader)->delete_records_before(offset) : leader.error();
      if (start) {
        await_deletion(**leader, *start, caller, pending, outcomes.back());
      } else {
        outcomes.back().error_code = start.error();
      }
    }
    node.runtime.charge(Work::partition, partitions.size());
  }
  const auto reply = [&caller, pending] {
    caller.reply<wire::DeleteRecordsRequest>(pending->response);
  };
  if (pending->waiting == 0) return reply();
  caller.set_timeout(request.timeout_ms, reply);
}

}  // namespace

void add_log_handlers(ApiTable& apis) {
  apis.add(serve_describe_log_dirs);
  apis.add(serve_describe_producers);
  apis.add(serve_delete_records);
}

}  // namespace faultline::broker
