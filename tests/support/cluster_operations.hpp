#pragma once

#include "core/wire/messages/alter_partition_reassignments.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/incremental_alter_configs.hpp"
#include "tests/support/test_cluster.hpp"

/// Single requests to a TestCluster, for stories of operators and readers.
namespace faultline {

/// No target cancels.
inline wire::ErrorCode reassign(TestCluster& cluster, const TopicPartition& partition,
                                const std::optional<wire::BrokerIds>& target) {
  const wire::AlterPartitionReassignmentsRequest request{
      .timeout_ms = 5s, .topics = {{partition.topic, {{partition.partition, target}}}}};
  return cluster.call(cluster.controller(), request)->topics.at(0).partitions.at(0).error_code;
}

/// No value removes the setting.
inline wire::ErrorCode set_on_broker(TestCluster& cluster, const std::string& broker,
                                     const std::string& name,
                                     const std::optional<std::string>& value) {
  const auto operation = value ? wire::ConfigOperation::set : wire::ConfigOperation::remove;
  const wire::IncrementalAlterConfigsRequest request{
      {{wire::ResourceType::broker, broker, {{name, operation, value}}}}};
  return cluster.call(cluster.controller(), request)->responses.at(0).error_code;
}

/// `request` gives all but the partition.
inline wire::FetchResponse::Partition fetch_at(TestCluster& cluster, BrokerId broker,
                                               const TopicPartition& partition, std::int64_t offset,
                                               wire::FetchRequest request = {}) {
  request.topics = {{partition.topic,
                     {{.partition = partition.partition,
                       .fetch_offset = Offset(offset),
                       .partition_max_bytes = 1 << 20}}}};
  return cluster.call(broker, request)->responses.at(0).partitions.at(0);
}

}  // namespace faultline
