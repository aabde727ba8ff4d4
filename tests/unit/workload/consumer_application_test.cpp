#include <gmock/gmock.h>

#include "core/wire/batch_builder.hpp"
#include "core/wire/messages/fetch.hpp"
#include "core/wire/messages/find_coordinator.hpp"
#include "core/wire/messages/heartbeat.hpp"
#include "core/wire/messages/join_group.hpp"
#include "core/wire/messages/leave_group.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "core/wire/messages/sync_group.hpp"
#include "scenarios/workload/application.hpp"
#include "tests/support/fake_cluster.hpp"
#include "tests/support/noted_history.hpp"

namespace faultline::scenario {
namespace {

using testing::Contains;
using testing::ElementsAre;
using wire::ErrorCode;

/// Broker 1 coordinates a group of one, whose committed offset is 0, and holds records 7 and 8.
class ConsumerApplications : public testing::Test {
 protected:
  ConsumerApplications() {
    for (FakeBroker& each : cluster.brokers()) {
      each.on<wire::FindCoordinatorRequest>([](const auto&) {
        return wire::FindCoordinatorResponse{
            .node_id = BrokerId(1), .host = "broker-1", .port = 9092};
      });
    }
    coordinate();
    broker.on<wire::FetchRequest>([](const auto& request) { return fetch(request); });
  }

  void coordinate() {
    broker.on<wire::JoinGroupRequest>([this](const wire::JoinGroupRequest& request) {
      instance_id = request.group_instance_id;
      return wire::JoinGroupResponse{.error_code = join_error,
                                     .generation_id = Generation(1),
                                     .protocol_name = request.protocols.at(0).name,
                                     .leader = "only",
                                     .member_id = "only",
                                     .members = {{"only", {}, request.protocols.at(0).metadata}}};
    });
    broker.on<wire::SyncGroupRequest>([](const wire::SyncGroupRequest& request) {
      return wire::SyncGroupResponse{.assignment = request.assignments.at(0).assignment};
    });
    broker.on<wire::HeartbeatRequest>([](const auto&) { return wire::HeartbeatResponse(); });
    broker.on<wire::LeaveGroupRequest>([](const auto&) { return wire::LeaveGroupResponse(); });
    broker.on<wire::OffsetFetchRequest>([](const auto&) {
      return wire::OffsetFetchResponse{.topics = {{"orders", {{0, Offset(0)}}}}};
    });
    broker.on<wire::OffsetCommitRequest>([this](const auto&) {
      const ErrorCode error = std::exchange(next_commit_error, ErrorCode::none);
      return wire::OffsetCommitResponse{.topics = {{"orders", {{0, error}}}}};
    });
  }

  /// A fetch at the end of the log is parked for good.
  static std::optional<wire::FetchResponse> fetch(const wire::FetchRequest& request) {
    if (request.topics.at(0).partitions.at(0).fetch_offset != Offset(0)) return std::nullopt;
    wire::BatchBuilder batch;
    for (const int id : {7, 8}) {
      const auto encoded = encode_id(RecordId(id));
      const wire::RecordHeader header{id_header, encoded};
      batch.add({.value = as_bytes("value"), .headers = {&header, 1}});
    }
    return wire::FetchResponse{
        .responses = {
            {"orders", {{.high_watermark = Offset(2), .records = batch.build().bytes()}}}}};
  }

  void launch(std::int32_t instance = 2) {
    application = start_consumer(cluster.client.runtime(), spec,
                                 {.instance = instance,
                                  .bootstrap_servers = cluster.settings().bootstrap_servers,
                                  .on_ready = [this] { ++ready_calls; }},
                                 history);
  }
  bool exits() {
    return cluster.simulation.run_until([this] { return cluster.client.last_exit.has_value(); },
                                        20s);
  }

  FakeCluster cluster;
  FakeBroker& broker = cluster.broker(1);
  ErrorCode join_error = ErrorCode::none;
  ErrorCode next_commit_error = ErrorCode::none;
  std::optional<std::string> instance_id;

  NotedHistory history;
  GroupSpec spec{.name = "billing", .topics = {"orders"}};
  std::unique_ptr<Application> application;
  int ready_calls = 0;
};

TEST_F(ConsumerApplications, ReportTheirAssignmentPositionRecordsAndAutomaticCommits) {
  launch();
  EXPECT_FALSE(application->ready());
  cluster.simulation.run_for(6s);
  EXPECT_EQ(ready_calls, 1);
  application.reset();
  EXPECT_THAT(history.notes, ElementsAre("started billing-2.1", "assigned 1 in generation 1",
                                         "orders-0 from 0", "record 7 at 0", "record 8 at 1",
                                         "committing 2", "committed 2", "ended"));
}

TEST_F(ConsumerApplications, WithoutAutoCommitTheyCommitOnceABatchIsProcessed) {
  spec.settings.enable_auto_commit = false;
  spec.process_time = 1s;
  launch();
  cluster.simulation.run_for(2s);
  EXPECT_FALSE(application->idle());
  EXPECT_EQ(history.notes.back(), "record 8 at 1");
  cluster.simulation.run_for(500ms);
  EXPECT_TRUE(application->idle());
  EXPECT_EQ(history.notes.back(), "committed 2");
}

TEST_F(ConsumerApplications, ACommitThatFailedIsMadeAgainEvenIfNoRecordFollows) {
  spec.settings.enable_auto_commit = false;
  next_commit_error = ErrorCode::unknown_server_error;
  launch();
  cluster.simulation.run_for(10s);
  EXPECT_THAT(history.notes, Contains("committing 2").Times(2));
  EXPECT_THAT(history.notes, Contains("committed 2").Times(1));
}

TEST_F(ConsumerApplications, AGroupWithALaterStartIsReadyAtOnceAndJoinsThen) {
  spec.start = 5s;
  launch();
  application->go(2s);
  cluster.simulation.run_for(2900ms);
  EXPECT_EQ(ready_calls, 1);
  EXPECT_EQ(cluster.requests(wire::ApiKey::join_group), 0);
  cluster.simulation.run_for(1s);
  EXPECT_THAT(history.notes, Contains("record 8 at 1"));
}

TEST_F(ConsumerApplications, ACleanStopFinishesTheBatchCommitsAndLeaves) {
  spec.process_time = 1s;
  launch();
  cluster.simulation.run_for(1s);
  application->stop();
  ASSERT_TRUE(exits());
  EXPECT_GT(cluster.simulation.now(), 2s);
  EXPECT_EQ(history.notes.back(), "committed 2");
  EXPECT_EQ(cluster.requests(wire::ApiKey::leave_group), 1);
}

TEST_F(ConsumerApplications, AStalledOneSendsHeartbeatsUntilMaxPollIntervalAndReturnsLater) {
  spec.settings.max_poll_interval = 20s;
  launch();
  cluster.simulation.run_for(1s);
  application->set_stalled(true);
  cluster.simulation.run_for(18s);
  EXPECT_EQ(cluster.requests(wire::ApiKey::heartbeat), 6);
  EXPECT_EQ(cluster.requests(wire::ApiKey::leave_group), 0);
  cluster.simulation.run_for(10s);
  EXPECT_EQ(cluster.requests(wire::ApiKey::leave_group), 1);
  EXPECT_EQ(history.notes.back(), "record 8 at 1");

  application->set_stalled(false);
  cluster.simulation.run_for(1s);
  EXPECT_THAT(history.notes, Contains("released 1"));
  EXPECT_THAT(history.notes, Contains("assigned 1 in generation 1").Times(2));
}

TEST_F(ConsumerApplications, ALeaderThatStallsInARebalanceSendsHeartbeatsButNoAssignment) {
  launch();
  ASSERT_TRUE(cluster.simulation.run_until(
      [this] { return cluster.requests(wire::ApiKey::join_group) == 1; }));
  application->set_stalled(true);
  cluster.simulation.run_for(10s);
  EXPECT_EQ(cluster.requests(wire::ApiKey::heartbeat), 3);
  EXPECT_EQ(cluster.requests(wire::ApiKey::sync_group), 0);
  application->set_stalled(false);
  cluster.simulation.run_for(1s);
  EXPECT_THAT(history.notes, Contains("record 8 at 1"));
}

TEST_F(ConsumerApplications, TheFirstMemberAsksForTheLatestOffsetsRegularly) {
  broker.on<wire::ListOffsetsRequest>([](const wire::ListOffsetsRequest& request) {
    EXPECT_EQ(request.topics.at(0).partitions.at(0).timestamp, wire::latest_timestamp);
    return wire::ListOffsetsResponse();
  });
  spec.check_lag_every = 1s;
  for (const auto& [instance, requests] : {std::pair(2, 0), std::pair(1, 5)}) {
    launch(instance);
    cluster.simulation.run_for(5500ms);
    EXPECT_EQ(cluster.requests(wire::ApiKey::list_offsets), requests);
  }
}

TEST_F(ConsumerApplications, AStaticMemberThatIsFencedExits) {
  spec.settings.group_instance_id = "desk";
  join_error = ErrorCode::fenced_instance_id;
  launch();
  ASSERT_TRUE(exits());
  EXPECT_EQ(instance_id, "desk-2");
  EXPECT_EQ(cluster.client.last_exit->cause, sim::Exit::Cause::failed);
}

}  // namespace
}  // namespace faultline::scenario
