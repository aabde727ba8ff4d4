#pragma once

#include <deque>
#include <list>

#include "core/group/coordinator.hpp"
#include "core/wire/batch_builder.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/offset_for_leader_epoch.hpp"
#include "tests/support/fake_cluster.hpp"
#include "tests/support/memory_journal.hpp"

namespace faultline {

/// A real coordinator behind a listener. Unlike a FakeBroker it can answer later.
class CoordinatorServer {
 public:
  CoordinatorServer(Runtime& runtime, journal::Journal& journal, const Endpoint& endpoint)
      : coordinator_(runtime, BrokerId(9), {}, journal) {
    coordinator_.on_elected(0, LeaderEpoch(0));
    listener_ = *runtime.network().listen(endpoint, [this, &runtime](auto connection) {
      Peer& peer = peers_.emplace_back();
      peer.channel.emplace(runtime, std::move(connection), INT32_MAX,
                           wire::Channel::Handlers{.on_frame =
                                                       [this, &peer](Payload bytes) {
                                                         handle(peer, std::move(bytes), Served());
                                                       },
                                                   .on_closed = [](std::error_code /*error*/) {}});
    });
  }

 private:
  template <class... Requests>
  struct Apis {};
  using Served = Apis<wire::JoinGroupRequest, wire::SyncGroupRequest, wire::HeartbeatRequest,
                      wire::LeaveGroupRequest, wire::OffsetCommitRequest, wire::OffsetFetchRequest>;

  struct Peer {
    std::optional<wire::Channel> channel;
    /// In the order of the requests, and empty until each is answered.
    std::deque<Payload> answers;
  };

  template <class... Requests>
  void handle(Peer& peer, Payload bytes, Apis<Requests...> /*served*/) {
    wire::Decoder frame(std::move(bytes), {});
    const wire::RequestHeader header = wire::decode_request_header(frame).value();
    if (header.api_key == wire::ApiKey::api_versions) {
      return reply<wire::ApiVersionsRequest>(peer,
                                             header)({.api_keys = {advertise(Requests::api)...}});
    }
    const auto serve = [&]<class Request>(std::type_identity<Request>) {
      if (header.api_key != Request::api.key) return;
      coordinator_.handle(wire::decode_request<Request>(frame, header.api_version).value(),
                          {"consumer", "/host", header.api_version}, reply<Request>(peer, header));
    };
    (serve(std::type_identity<Requests>()), ...);
  }

  template <class Request>
  static Callback<typename Request::Response> reply(Peer& peer, const wire::RequestHeader& header) {
    Payload* answer = &peer.answers.emplace_back();
    return [&peer, answer, header](const typename Request::Response& response) {
      *answer = wire::encode_response<Request>(response, header.api_version, header.correlation_id);
      for (; !peer.answers.empty() && !peer.answers.front().empty(); peer.answers.pop_front()) {
        peer.channel->send(peer.answers.front());
      }
    };
  }

  std::list<Peer> peers_;
  group::Coordinator coordinator_;
  std::unique_ptr<Listener> listener_;
};

/// A FakeCluster that consumers can read, with a coordinator on a machine of its own. Its brokers
/// answer a fetch at once, so distance from the client is what paces the fetches.
class ConsumerCluster : public FakeCluster {
 public:
  explicit ConsumerCluster(std::size_t partition_count = 1) : FakeCluster(partition_count) {
    for (FakeBroker& each : brokers()) {
      const BrokerId id = each.id();
      each.on<wire::FindCoordinatorRequest>([this](const auto& /*request*/) {
        return wire::FindCoordinatorResponse{
            .node_id = BrokerId(9), .host = "coordinator", .port = port_};
      });
      each.on<wire::FetchRequest>([this, id](const auto& request) { return fetch(id, request); });
      each.on<wire::ListOffsetsRequest>(
          [this, id](const auto& request) { return list(id, request); });
      each.on<wire::OffsetForLeaderEpochRequest>(
          [this, id](const auto& request) { return end_of_epoch(id, request); });
      distances_.push_back(simulation.slow_network({&client.machine()}, {&each.machine()}, 25ms));
    }
    move_coordinator();
  }

  void run_for(Duration duration) { simulation.run_for(duration); }

  /// Appends a batch of `count` records.
  void write(std::size_t partition, int count) {
    wire::BatchBuilder batch;
    for (int i = 0; i < count; ++i) batch.add({.value = as_bytes("value")});
    std::ignore = partitions.at(partition).append(batch.build());
  }

  /// Stops the coordinator, and starts another at a new address from the same journal.
  void move_coordinator() {
    coordinator_.emplace(coordinator_node.runtime(), journal, Endpoint{"coordinator", ++port_});
  }

  SimulatedNode coordinator_node{simulation, "coordinator"};
  MemoryJournal journal{coordinator_node.runtime().clock()};

 private:
  static Offset end_of(const FakePartition& log) { return Offset(std::ssize(log.values)); }

  static wire::ErrorCode refusal(const FakePartition& log, BrokerId at, LeaderEpoch epoch) {
    if (epoch != log.epoch) return wire::ErrorCode::fenced_leader_epoch;
    return at == log.leader ? wire::ErrorCode::none : wire::ErrorCode::not_leader_or_follower;
  }

  wire::FetchResponse fetch(BrokerId at, const wire::FetchRequest& request) const {
    wire::FetchResponse::Topic topic{"orders"};
    for (const auto& asked : request.topics.at(0).partitions) {
      const FakePartition& log = partitions.at(asked.partition);
      auto& answer = topic.partitions.emplace_back();
      answer = {asked.partition, refusal(log, at, asked.current_leader_epoch)};
      if (answer.error_code != wire::ErrorCode::none) continue;
      if (asked.fetch_offset > end_of(log))
        answer.error_code = wire::ErrorCode::offset_out_of_range;
      for (const wire::RecordBatch& batch : log.batches) {
        if (batch.end_offset() > asked.fetch_offset) answer.records.append(batch.bytes());
      }
    }
    return {.responses = {topic}};
  }

  wire::ListOffsetsResponse list(BrokerId at, const wire::ListOffsetsRequest& request) const {
    wire::ListOffsetsResponse::Topic topic{"orders"};
    for (const auto& asked : request.topics.at(0).partitions) {
      const FakePartition& log = partitions.at(asked.partition_index);
      topic.partitions.push_back(
          {.partition_index = asked.partition_index,
           .error_code = refusal(log, at, asked.current_leader_epoch),
           .offset = asked.timestamp == wire::earliest_timestamp ? Offset(0) : end_of(log)});
    }
    return {.topics = {topic}};
  }

  wire::OffsetForLeaderEpochResponse end_of_epoch(
      BrokerId at, const wire::OffsetForLeaderEpochRequest& request) const {
    wire::OffsetForLeaderEpochResponse::Topic topic{"orders"};
    for (const auto& asked : request.topics.at(0).partitions) {
      const FakePartition& log = partitions.at(asked.partition);
      Offset end(0);
      for (const wire::RecordBatch& batch : log.batches) {
        if (batch.leader_epoch() <= asked.leader_epoch) end = batch.end_offset();
      }
      topic.partitions.push_back(
          {refusal(log, at, asked.current_leader_epoch), asked.partition, asked.leader_epoch, end});
    }
    return {.topics = {topic}};
  }

  std::deque<sim::Fault> distances_;
  std::uint16_t port_ = 9092;
  std::optional<CoordinatorServer> coordinator_;
};

}  // namespace faultline
