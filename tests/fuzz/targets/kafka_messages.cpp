/// The input is a request without its size. Its body is also read as the response, and as what
/// groups keep inside their messages, and coordinators in their topics.

#include "core/group/records.hpp"
#include "core/runtime/assert.hpp"
#include "core/transaction/records.hpp"
#include "core/wire/messages/add_offsets_to_txn.hpp"
#include "core/wire/messages/add_partitions_to_txn.hpp"
#include "core/wire/messages/alter_configs.hpp"
#include "core/wire/messages/alter_partition_reassignments.hpp"
#include "core/wire/messages/api_versions.hpp"
#include "core/wire/messages/confirm_writes.hpp"
#include "core/wire/messages/consumer_protocol.hpp"
#include "core/wire/messages/controlled_shutdown.hpp"
#include "core/wire/messages/create_partitions.hpp"
#include "core/wire/messages/create_topics.hpp"
#include "core/wire/messages/delete_groups.hpp"
#include "core/wire/messages/delete_records.hpp"
#include "core/wire/messages/delete_topics.hpp"
#include "core/wire/messages/describe_cluster.hpp"
#include "core/wire/messages/describe_configs.hpp"
#include "core/wire/messages/describe_groups.hpp"
#include "core/wire/messages/describe_log_dirs.hpp"
#include "core/wire/messages/describe_producers.hpp"
#include "core/wire/messages/describe_transactions.hpp"
#include "core/wire/messages/elect_leaders.hpp"
#include "core/wire/messages/end_txn.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/heartbeat.hpp"
#include "core/wire/messages/incremental_alter_configs.hpp"
#include "core/wire/messages/init_producer_id.hpp"
#include "core/wire/messages/join_group.hpp"
#include "core/wire/messages/leave_group.hpp"
#include "core/wire/messages/list_groups.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/list_partition_reassignments.hpp"
#include "core/wire/messages/list_transactions.hpp"
#include "core/wire/messages/metadata.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/offset_delete.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "core/wire/messages/offset_for_leader_epoch.hpp"
#include "core/wire/messages/produce.hpp"
#include "core/wire/messages/propose_isr.hpp"
#include "core/wire/messages/reconfigure.hpp"
#include "core/wire/messages/sync_group.hpp"
#include "core/wire/messages/txn_offset_commit.hpp"
#include "core/wire/messages/update_cluster.hpp"
#include "core/wire/messages/write_txn_markers.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/arbitrary_message.hpp"

namespace faultline::fuzz {
namespace {

using namespace wire;

template <class Message>
bool read_and_rewrite(const Bytes& body, Format format) {
  const auto message = decode<Message>(body, format);
  if (!message) return false;
  const Payload written = encode(*message, format);
  const auto reread = decode<Message>(written, format);
  FAULTLINE_ASSERT(reread && encode(*reread, format) == written, "a message changed on the wire");
  return true;
}

template <class Message>
Payload arbitrary_body(Format format, Random& random) {
  return encode(arbitrary_message<Message>(format, random), format);
}

struct Codec {
  Api api;
  bool (*read)(const Bytes& body, Format format);
  Payload (*write)(Format format, Random& random);
};

template <class... Requests>
constexpr std::array codecs_of{
    Codec{Requests::api, read_and_rewrite<Requests>, arbitrary_body<Requests>}...,
    Codec{Requests::api, read_and_rewrite<typename Requests::Response>,
          arbitrary_body<typename Requests::Response>}...};

constexpr auto codecs = codecs_of<
    AlterConfigsRequest, ApiVersionsRequest, ControlledShutdownRequest, CreateTopicsRequest,
    DeleteGroupsRequest, DeleteTopicsRequest, DescribeClusterRequest, DescribeConfigsRequest,
    DescribeGroupsRequest, DescribeLogDirsRequest, DescribeProducersRequest, FetchRequest,
    FindCoordinatorRequest, HeartbeatRequest, IncrementalAlterConfigsRequest, InitProducerIdRequest,
    JoinGroupRequest, LeaveGroupRequest, ListGroupsRequest, ListOffsetsRequest, MetadataRequest,
    OffsetCommitRequest, OffsetDeleteRequest, OffsetFetchRequest, OffsetForLeaderEpochRequest,
    ProduceRequest, ProposeIsrRequest, ReconfigureRequest, SyncGroupRequest, UpdateClusterRequest,
    AddPartitionsToTxnRequest, AddOffsetsToTxnRequest, EndTxnRequest, TxnOffsetCommitRequest,
    WriteTxnMarkersRequest, ConfirmWritesRequest, DescribeTransactionsRequest,
    ListTransactionsRequest, AlterPartitionReassignmentsRequest, ListPartitionReassignmentsRequest,
    CreatePartitionsRequest, DeleteRecordsRequest, ElectLeadersRequest>;

bool read_coordinator_data(const Bytes& input) {
  const std::vector<Bytes> parts = split_parts(input);
  const bool subscription = decode_subscription(input).has_value();
  const bool assignment = decode_assignment(input).has_value();
  const bool status =
      transaction::decode_record(parts.front().view(), parts.back().view()).has_value();
  return status || group::decode_record(parts.front().view(), parts.back().view()) ||
         subscription || assignment;
}

bool read_message(const Bytes& input) {
  Decoder frame(input, {});
  const auto header = decode_request_header(frame);
  bool understood = false;
  for (const Codec& codec : codecs) {
    if (!header || codec.api.key != header->api_key || !codec.api.supports(header->api_version)) {
      continue;
    }
    Decoder rest = frame;
    skip_to_request_body(rest, codec.api, header->api_version);
    understood |= codec.read(input.slice(input.size() - rest.remaining()),
                             codec.api.format(header->api_version));
  }
  return understood || read_coordinator_data(input);
}

std::vector<Bytes> message_seeds() {
  Random random(1);
  std::vector<Bytes> seeds;
  for (const auto& [api, read, write] : codecs) {
    for (auto version = api.min_version; version <= api.max_version; ++version) {
      Payload frame = begin_request(api, version, 1, "fuzz").finish();
      frame.append(write(api.format(version), random));
      seeds.push_back(without_size(frame));
    }
  }
  constexpr Format latest{.version = 3};
  seeds.push_back(encode_subscription(arbitrary_message<ConsumerSubscription>(latest, random)));
  seeds.push_back(encode_assignment(arbitrary_message<ConsumerAssignment>(latest, random)));
  for (const group::JournalRecord& record : std::vector<group::JournalRecord>{
           group::OffsetRecord{"g", {"t", 0}, group::CommittedOffset{}},
           group::GroupRecord{"g", arbitrary_message<group::StoredGroup>(latest, random)}}) {
    seeds.push_back(join_parts({group::encode_key(record), *group::encode_value(record)}));
  }
  const transaction::Status ongoing{
      {ProducerId(1), ProducerEpoch(0)}, 1min, TransactionState::ongoing, {{"t", 0}}};
  seeds.push_back(join_parts({transaction::encode_key("tx"), transaction::encode_value(ongoing)}));
  return seeds;
}

}  // namespace

Target kafka_messages() { return {"kafka-messages", read_message, message_seeds}; }

}  // namespace faultline::fuzz
