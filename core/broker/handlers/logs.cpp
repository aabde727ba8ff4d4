#include <set>

#include "core/broker/handlers/handlers.hpp"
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
        const auto& last = producer.batches.back();
        answer.active_producers.push_back(
            {id, producer.epoch.value, last.last_sequence, last.timestamp});
      }
    }
  }
  caller.reply<wire::DescribeProducersRequest>(response);
}

}  // namespace

void add_log_handlers(ApiTable& apis) {
  apis.add(serve_describe_log_dirs);
  apis.add(serve_describe_producers);
}

}  // namespace faultline::broker
