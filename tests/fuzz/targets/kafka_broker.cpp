/// Each part of the input is a request from a client to a running broker, which has to go on
/// running, stop cleanly, and start again on what it stored.

#include "core/wire/messages/alter_configs.hpp"
#include "core/wire/messages/alter_partition_reassignments.hpp"
#include "core/wire/messages/create_partitions.hpp"
#include "core/wire/messages/delete_groups.hpp"
#include "core/wire/messages/delete_records.hpp"
#include "core/wire/messages/delete_topics.hpp"
#include "core/wire/messages/describe_configs.hpp"
#include "core/wire/messages/describe_groups.hpp"
#include "core/wire/messages/describe_producers.hpp"
#include "core/wire/messages/elect_leaders.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/heartbeat.hpp"
#include "core/wire/messages/join_group.hpp"
#include "core/wire/messages/leave_group.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/list_partition_reassignments.hpp"
#include "core/wire/messages/metadata.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/offset_delete.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "core/wire/messages/offset_for_leader_epoch.hpp"
#include "core/wire/messages/sync_group.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/test_cluster.hpp"
#include "tests/support/test_socket.hpp"

namespace faultline::fuzz {
namespace {

using namespace wire;

/// A broker with the topic "t" and a group coordinator.
struct LoneBroker : TestCluster {
  LoneBroker()
      : TestCluster(1, {.groups = {.group_initial_rebalance_delay = 0s,
                                   .offsets_topic_num_partitions = 1,
                                   .offsets_topic_replication_factor = 1}}) {
    std::ignore = call(broker_1, FindCoordinatorRequest{.key = "g"});
    produce(create_partition(), "first");
  }
};

bool serve_requests(const Bytes& input) {
  LoneBroker cluster;
  sim::Process& broker = cluster.process(broker_1);
  SimulatedNode client(cluster.simulation(), "fuzzer");
  std::deque<TestSocket> sockets;
  for (const Bytes& request : split_parts(input)) {
    if (sockets.empty() || sockets.back().closed || sockets.back().received.empty()) {
      sockets.emplace_back(client.runtime(), Endpoint{"broker-1", 9092});
    }
    sockets.back().received.clear();
    sockets.back().connection->send(with_size(with_batch_crcs(request)));
    cluster.run_for(200ms);
  }
  cluster.run_for(7s);
  FAULTLINE_ASSERT(broker.running(), "the broker ended: {}", cluster.exit_reason(broker_1));
  const bool never_hung_up = std::ranges::none_of(sockets, [](auto& s) { return !!s.closed; });

  broker.stop();
  cluster.run_until([&] { return !broker.running(); });
  broker.start();
  cluster.run_for(2s);
  FAULTLINE_ASSERT(broker.running(), "it did not start again: {}", cluster.exit_reason(broker_1));
  return never_hung_up;
}

template <class... Requests>
Bytes story(const Requests&... requests) {
  return join_parts({without_size(
      encode_request(requests, Requests::api.max_version, 1, ClientSettings().client_id))...});
}

ProduceRequest write(CompressionType codec, ProducerStamp producer = {}) {
  BatchBuilder batch(codec);
  batch.add({.timestamp = WallTime(1s), .key = as_bytes("key"), .value = as_bytes("value")});
  return {.timeout_ms = 1s, .topic_data = {{"t", {{0, batch.build(producer).bytes()}}}}};
}

Bytes data_story() {
  const FetchRequest open_session{
      .session_epoch = initial_fetch_session_epoch,
      .topics = {{"t", {{.fetch_offset = Offset(0), .partition_max_bytes = 999}}}}};
  return story(write(CompressionType::none, {ProducerId(1), ProducerEpoch(0), 0}),
               write(CompressionType::lz4), open_session,
               ListOffsetsRequest{.topics = {{"t", {{.timestamp = WallTime(1s)}}}}},
               OffsetForLeaderEpochRequest{.topics = {{"t", {{.leader_epoch = LeaderEpoch(0)}}}}},
               DescribeProducersRequest{{{"t", {0}}}});
}

Bytes topic_story(const std::string& setting, const std::string& value) {
  return story(CreateTopicsRequest{.topics = {{"u", 2, 1, {}, {{setting, value}}}}},
               AlterConfigsRequest{{{ResourceType::topic, "t", {{setting, value}}}}},
               write(CompressionType::none), DescribeConfigsRequest{{{ResourceType::topic, "t"}}},
               MetadataRequest{std::vector{MetadataRequest::Topic{.name = "v"}}},
               DeleteTopicsRequest{.topics = {{"u"}}});
}

Bytes operations_story() {
  return story(write(CompressionType::none), DeleteRecordsRequest{{{"t", {{0, Offset(1)}}}}, 1s},
               CreatePartitionsRequest{{{"t", 3}}, 1s},
               AlterPartitionReassignmentsRequest{1s, {{"t", {{1, BrokerIds{broker_1}}}}}},
               ListPartitionReassignmentsRequest{}, ElectLeadersRequest{},
               AlterConfigsRequest{
                   {{ResourceType::broker, "1", {{"leader.replication.throttled.rate", "1"}}}}});
}

Bytes group_story() {
  JoinGroupRequest first{.group_id = "g",
                         .session_timeout_ms = 6s,
                         .rebalance_timeout_ms = 1s,
                         .protocol_type = "consumer",
                         .protocols = {{"range"}}};
  // The simulation is deterministic, so the broker hands out the same id in every run.
  JoinGroupRequest second = first;
  const std::string member = second.member_id = LoneBroker().call(broker_1, first)->member_id;
  const Generation one(1);
  return story(
      first, second, SyncGroupRequest{"g", one, member, {}, "consumer", "range", {{member}}},
      HeartbeatRequest{"g", one, member},
      OffsetCommitRequest{"g", one, member, {}, -1ms, {{"t", {{.committed_offset = Offset(1)}}}}},
      OffsetFetchRequest{"g"}, DescribeGroupsRequest{{"g"}},
      LeaveGroupRequest{.group_id = "g", .members = {{member}}},
      OffsetDeleteRequest{"g", {{"t", {0}}}}, DeleteGroupsRequest{{"g"}});
}

std::vector<Bytes> request_seeds() {
  return {data_story(),
          group_story(),
          operations_story(),
          topic_story("retention.ms", "1000"),
          topic_story("flush.messages", "1"),
          topic_story("cleanup.policy", "compact,delete")};
}

}  // namespace

Target kafka_broker() { return {"kafka-broker", serve_requests, request_seeds}; }

}  // namespace faultline::fuzz
