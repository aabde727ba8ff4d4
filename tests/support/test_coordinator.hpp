#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "core/group/coordinator.hpp"
#include "core/wire/messages/consumer_protocol.hpp"
#include "tests/support/memory_journal.hpp"
#include "tests/support/simulated_node.hpp"

namespace faultline::group {

/// A member of the group "billing", as its requests present it.
struct TestMember {
  std::string id;
  Generation generation;
  std::optional<std::string> instance_id;
  std::vector<std::string> protocols = {"range"};
  std::vector<std::string> topics = {"orders"};
  /// The answers to its latest JoinGroup and SyncGroup, once they have come.
  std::optional<wire::JoinGroupResponse> joined;
  std::optional<wire::SyncGroupResponse> synced;
};

/// A coordinator on a simulated node, with a method for each thing that a member does. Sessions
/// last 10 s and rebalances 60 s, and a leader assigns each member its own id.
class TestCoordinator {
 public:
  explicit TestCoordinator(const GroupSettings& chosen = {}) : settings(chosen) {
    node.on_event = [this](const Event& event) {
      event.match([&](const event::RebalanceStarted&) { ++rebalances; },
                  [&](const event::GenerationSettled& e) { settled.push_back(e.generation.value); },
                  [&](const event::OffsetExpired& e) { expired.push_back(e.partition.topic); });
    };
    fail_over();
  }

  /// Replaces the coordinator with one that has only the journal to go by.
  void fail_over() {
    if (coordinator) coordinator->on_resigned(0);
    coordinator.emplace(node.runtime(), BrokerId(1), settings, journal);
    coordinator->on_elected(0, LeaderEpoch(0));
    run_for(100ms);
  }
  void run_for(Duration duration) { node.run_for(duration); }

  template <class Request, class Response = typename Request::Response>
  void send(const Request& request, std::function<void(Response)> reply,
            std::int16_t version = Request::api.max_version) {
    coordinator->handle(request, {"client", "/host", version}, std::move(reply));
  }
  template <class Request, class Response = typename Request::Response>
  Response ask(const Request& request, std::int16_t version = Request::api.max_version) {
    std::optional<Response> response;
    send<Request, Response>(
        request, [&](Response answer) { response = std::move(answer); }, version);
    node.run_until([&] { return response.has_value(); });
    return response.value();
  }

  static wire::JoinGroupRequest join_request(const TestMember& member) {
    wire::JoinGroupRequest request{"billing", 10s, 60s, member.id, member.instance_id, "consumer"};
    for (const std::string& protocol : member.protocols) {
      request.protocols.push_back({protocol, wire::encode_subscription({member.topics})});
    }
    return request;
  }

  /// Asks for an id first, if the member needs one.
  void join(TestMember& member) {
    if (member.id.empty() && !member.instance_id) member.id = ask(join_request(member)).member_id;
    member.joined.reset();
    send<wire::JoinGroupRequest, wire::JoinGroupResponse>(
        join_request(member), [&member](auto response) {
          if (response.error_code == wire::ErrorCode::none) {
            member.id = response.member_id;
            member.generation = response.generation_id;
          }
          member.joined = std::move(response);
        });
  }

  void sync(TestMember& member) {
    wire::SyncGroupRequest request{"billing", member.generation, member.id, member.instance_id};
    for (const auto& other : member.joined.value().members) {
      request.assignments.push_back({other.member_id, Bytes::copy_of(other.member_id)});
    }
    member.synced.reset();
    send<wire::SyncGroupRequest, wire::SyncGroupResponse>(
        request, [&member](auto response) { member.synced = std::move(response); });
  }

  /// Takes the members through a whole rebalance.
  template <class... Members>
  void form(Members&... members) {
    (join(members), ...);
    ASSERT_TRUE(node.run_until([&] { return (members.joined.has_value() && ...); }));
    (sync(members), ...);
    ASSERT_TRUE(node.run_until([&] { return (members.synced.has_value() && ...); }));
    ASSERT_TRUE(((members.synced->error_code == wire::ErrorCode::none) && ...));
  }

  wire::ErrorCode heartbeat(const TestMember& member) {
    return ask(wire::HeartbeatRequest{"billing", member.generation, member.id, member.instance_id})
        .error_code;
  }
  /// Lets time pass while `members` send heartbeats.
  template <class... Members>
  void keep_alive(Duration duration, const Members&... members) {
    for (; duration > 0s; duration -= 1s) {
      run_for(1s);
      (heartbeat(members), ...);
    }
  }

  wire::ErrorCode leave(const TestMember& member) {
    return ask(wire::LeaveGroupRequest{"billing", "", {{member.id, member.instance_id}}})
        .members.at(0)
        .error_code;
  }

  static wire::OffsetCommitRequest commit_request(const TestMember& member, std::int64_t offset,
                                                  const std::string& topic = "orders") {
    return {.group_id = "billing",
            .generation_id = member.generation,
            .member_id = member.id,
            .group_instance_id = member.instance_id,
            .topics = {{topic, {{.committed_offset = Offset(offset)}}}}};
  }
  wire::ErrorCode commit(const wire::OffsetCommitRequest& request) {
    return ask(request).topics.at(0).partitions.at(0).error_code;
  }
  wire::ErrorCode commit(const TestMember& member, std::int64_t offset,
                         const std::string& topic = "orders") {
    return commit(commit_request(member, offset, topic));
  }
  wire::OffsetFetchResponse::Partition fetch(const std::string& topic = "orders") {
    const std::vector<wire::OffsetFetchRequest::Topic> topics{{topic, {0}}};
    return ask(wire::OffsetFetchRequest{"billing", topics}).topics.at(0).partitions.at(0);
  }
  std::int64_t committed(const std::string& topic = "orders") {
    return fetch(topic).committed_offset.value;
  }

  wire::DescribeGroupsResponse::Group describe() {
    return ask(wire::DescribeGroupsRequest{{"billing"}}).groups.at(0);
  }
  std::string state() { return describe().group_state; }

  GroupSettings settings;
  SimulatedNode node;
  MemoryJournal journal{node.runtime().clock()};
  std::optional<Coordinator> coordinator;
  int rebalances = 0;
  std::vector<std::int32_t> settled;
  std::vector<std::string> expired;
};

}  // namespace faultline::group
