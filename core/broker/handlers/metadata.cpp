#include "core/wire/messages/metadata.hpp"

#include <set>

#include "core/broker/handlers/handlers.hpp"
#include "core/wire/messages/describe_cluster.hpp"
#include "core/wire/topic_name.hpp"

namespace faultline::broker {
namespace {

using replication::ClusterImage;
using wire::MetadataResponse;

MetadataResponse::Topic describe_topic(const std::string& name, const ClusterImage::Topic& topic,
                                       const ClusterImage& cluster) {
  MetadataResponse::Topic described{
      .name = name, .topic_id = topic.id, .is_internal = is_internal_topic(name)};
  described.partitions.reserve(topic.partitions.size());
  for (const wire::PartitionState& state : topic.partitions) {
    const bool led = cluster.broker(state.leader) != nullptr;
    wire::BrokerIds offline = state.replicas;
    std::erase_if(offline, [&](BrokerId replica) { return cluster.broker(replica) != nullptr; });
    described.partitions.push_back(
        {.error_code = led ? ErrorCode::none : ErrorCode::leader_not_available,
         .partition_index = state.index,
         .leader_id = led ? state.leader : BrokerId(),
         .leader_epoch = state.leader_epoch,
         .replica_nodes = state.replicas,
         .isr_nodes = state.isr,
         .offline_replicas = std::move(offline)});
  }
  return described;
}

MetadataResponse::Topic look_up_by_id(const Uuid& id, const ClusterImage& cluster) {
  for (const auto& [name, topic] : cluster.topics()) {
    if (topic.id == id) return describe_topic(name, topic, cluster);
  }
  return {.error_code = ErrorCode::unknown_topic_id, .topic_id = id};
}

MetadataResponse::Topic look_up_by_name(Node& node, const std::string& name, bool may_create) {
  if (const auto* topic = node.cluster().topic(name)) {
    return describe_topic(name, *topic, node.cluster());
  }
  MetadataResponse::Topic missing{.error_code = ErrorCode::unknown_topic_or_partition,
                                  .name = name,
                                  .is_internal = is_internal_topic(name)};
  if (!wire::is_legal_topic_name(name)) {
    missing.error_code = ErrorCode::invalid_topic_exception;
  } else if (may_create && node.settings.auto_create_topics_enable) {
    node.auto_creator.request(name);
    missing.error_code = ErrorCode::leader_not_available;
  }
  return missing;
}

template <class Described>
void list_brokers(const ClusterImage& cluster, const Caller& caller,
                  std::vector<Described>& brokers) {
  for (const wire::BrokerInfo& broker : cluster.brokers()) {
    const auto& [host, port] = address_for(caller, broker);
    brokers.push_back({broker.id, host, port});
    if (!broker.rack.empty()) brokers.back().rack = broker.rack;
  }
}

void serve_describe_cluster(Node& node, Caller& caller, wire::DescribeClusterRequest& /*request*/) {
  wire::DescribeClusterResponse response{.cluster_id = node.membership.cluster_id(),
                                         .controller_id = node.cluster().controller()};
  list_brokers(node.cluster(), caller, response.brokers);
  caller.reply<wire::DescribeClusterRequest>(response);
}

void serve_metadata(Node& node, Caller& caller, wire::MetadataRequest& request) {
  const ClusterImage& cluster = node.cluster();
  MetadataResponse response{.cluster_id = node.membership.cluster_id(),
                            .controller_id = cluster.controller()};
  list_brokers(cluster, caller, response.brokers);

  if (!request.topics || (request.topics->empty() && caller.version() == 0)) {
    for (const auto& [name, topic] : cluster.topics()) {
      response.topics.push_back(describe_topic(name, topic, cluster));
    }
  } else {
    std::set<std::pair<Uuid, std::optional<std::string>>> seen;
    for (const auto& [id, name] : *request.topics) {
      const bool by_id = caller.version() >= 12 && id != Uuid{};
      if (!by_id && !name) return caller.hang_up("a Metadata request names no topic");
      if (!seen.emplace(by_id ? id : Uuid{}, by_id ? std::nullopt : name).second) continue;
      response.topics.push_back(
          by_id ? look_up_by_id(id, cluster)
                : look_up_by_name(node, *name, request.allow_auto_topic_creation));
    }
  }
  caller.reply<wire::MetadataRequest>(response);
}

}  // namespace

void add_metadata_handlers(ApiTable& apis) {
  apis.add(serve_metadata);
  apis.add(serve_describe_cluster);
}

}  // namespace faultline::broker
