#include <gmock/gmock.h>

#include "core/client/cluster_view.hpp"
#include "tests/support/fake_cluster.hpp"

namespace faultline::client {
namespace {

using testing::ElementsAre;
using wire::ApiKey;

class Connections : public testing::Test {
 protected:
  void ask(Duration timeout = 5s) {
    requests.keep(connection->send(
        wire::MetadataRequest(), timeout, [this](const Result<wire::MetadataResponse>& response) {
          answers.push_back(response ? std::error_code() : response.error());
        }));
  }
  void fall_silent() {
    broker.on<wire::MetadataRequest>([](const auto&) { return std::nullopt; });
  }

  FakeCluster cluster;
  FakeBroker& broker = cluster.broker(1);
  std::optional<BrokerConnection> connection{std::in_place, cluster.client.runtime(),
                                             broker.endpoint(), cluster.settings()};
  std::vector<std::error_code> answers;
  Scope requests;
  const std::error_code ok;
};

TEST_F(Connections, PipelineRequestsAtTheHighestVersionThatBothSidesHave) {
  broker.on<wire::MetadataRequest>([&](const auto& request) { return cluster.describe(request); },
                                   7);
  ask();
  ask();
  cluster.simulation.run_for(1s);
  EXPECT_THAT(answers, ElementsAre(ok, ok));
  EXPECT_THAT(broker.requests(ApiKey::metadata), ElementsAre(7, 7));
  EXPECT_THAT(broker.requests(ApiKey::api_versions), ElementsAre(3));
}

TEST_F(Connections, NegotiateAgainWithABrokerThatLacksOurApiVersions) {
  broker.on<wire::ApiVersionsRequest>(
      [](const auto&) {
        return wire::ApiVersionsResponse{.api_keys = {advertise(wire::MetadataRequest::api)}};
      },
      2);
  ask();
  cluster.simulation.run_for(1s);
  EXPECT_THAT(answers, ElementsAre(ok));
  EXPECT_THAT(broker.requests(ApiKey::api_versions), ElementsAre(3, 2));
}

TEST_F(Connections, FailOnlyTheRequestThatTheBrokerDoesNotServe) {
  broker.on<wire::ProduceRequest>([](const auto&) { return std::nullopt; }, 2);
  const auto produced = cluster.client.await<Result<wire::ProduceResponse>>(
      [&](auto done) { return connection->send(wire::ProduceRequest(), 5s, std::move(done)); });
  EXPECT_EQ(produced.error(), std::errc::not_supported);
  EXPECT_TRUE(connection->ready());
}

TEST_F(Connections, OneTimeOutFailsEveryRequestInFlight) {
  fall_silent();
  ask(1min);
  ask(2s);
  cluster.simulation.run_for(1900ms);
  EXPECT_TRUE(answers.empty());
  cluster.simulation.run_for(200ms);
  EXPECT_THAT(answers, ElementsAre(std::errc::timed_out, std::errc::timed_out));
}

TEST_F(Connections, GiveUpOnAnUnreachableBrokerAfterTheSetUpTimeOut) {
  const auto partition = cluster.cut_client_off_from(1);
  ask(1min);
  cluster.simulation.run_for(13s);
  EXPECT_THAT(answers, ElementsAre(std::errc::timed_out));
}

TEST_F(Connections, WaitOutTheBackoffBeforeTheyReconnect) {
  broker.shut_down();
  ask();
  cluster.simulation.run_until([&] { return !answers.empty(); });
  broker.listen();
  ask();
  cluster.simulation.run_for(35ms);
  EXPECT_THAT(answers, ElementsAre(std::errc::connection_refused));
  cluster.simulation.run_for(35ms);
  EXPECT_THAT(answers, ElementsAre(std::errc::connection_refused, ok));
}

TEST_F(Connections, ReconnectThoughEachRequestTimesOutSoonerThanTheBackoffEnds) {
  broker.shut_down();
  for (int attempt = 0; attempt < 100; ++attempt) {
    if (attempt == 60) broker.listen();
    ask(200ms);
    cluster.simulation.run_for(201ms);
  }
  EXPECT_EQ(answers.back(), ok);
}

TEST_F(Connections, EndOnAResponseThatIsNotTheOneAwaited) {
  fall_silent();
  ask();
  cluster.simulation.run_for(1s);
  broker.send_unasked(wire::encode_response<wire::MetadataRequest>({}, 12, 99));
  cluster.simulation.run_for(1s);
  EXPECT_THAT(answers, ElementsAre(std::errc::bad_message));
}

TEST_F(Connections, DoNotSendARequestThatWasWithdrawnWhileTheyConnected) {
  ask();
  requests.cancel_all();
  cluster.simulation.run_for(1s);
  EXPECT_TRUE(connection->ready());
  EXPECT_TRUE(broker.requests(ApiKey::metadata).empty());
}

TEST_F(Connections, CloseWhenIdleAndOpenAgainOnDemand) {
  ask();
  cluster.simulation.run_for(10min);
  EXPECT_EQ(broker.open_connections(), 0);
  ask();
  cluster.simulation.run_for(1s);
  EXPECT_THAT(answers, ElementsAre(ok, ok));
}

TEST_F(Connections, MayBeDestroyedByTheCallbackOfAFailure) {
  fall_silent();
  requests.keep(
      connection->send(wire::MetadataRequest(), 1s, [&](const auto&) { connection.reset(); }));
  ask();
  cluster.simulation.run_for(10s);
  EXPECT_FALSE(connection.has_value());
  EXPECT_TRUE(answers.empty());
}

class Views : public testing::Test {
 protected:
  bool learns_leader(std::int32_t broker, Duration limit = 5s) {
    return cluster.simulation.run_until([&] { return view.leader(orders).id == BrokerId(broker); },
                                        limit);
  }
  /// From now on the broker gives the answer that it would give now.
  void freeze(FakeBroker& broker) {
    broker.on<wire::MetadataRequest>([stale = cluster.describe({})](const auto&) { return stale; });
  }

  FakeCluster cluster;
  const TopicPartition orders{"orders", 0};
  ClusterView view{cluster.client.runtime(), cluster.settings(), {}};
  const TopicView& topic = view.track("orders");
};

TEST_F(Views, BootstrapPastBrokersThatAreDownOrSilent) {
  cluster.broker(1).shut_down();
  const auto partition = cluster.cut_client_off_from(2);
  EXPECT_TRUE(learns_leader(1, 15s));
}

TEST_F(Views, AskOnlyByAgeWhileNothingIsMissing) {
  cluster.simulation.run_for(4min);
  EXPECT_EQ(cluster.requests(ApiKey::metadata), 1);
  cluster.partitions[0].move_to(BrokerId(2));
  EXPECT_TRUE(learns_leader(2, 61s));
}

TEST_F(Views, KeepAskingWithBackoffWhileALeaderIsMissing) {
  cluster.partitions[0].move_to(BrokerId());
  cluster.simulation.run_for(10s);
  EXPECT_THAT(cluster.requests(ApiKey::metadata), testing::AllOf(testing::Gt(9), testing::Lt(18)));
  cluster.partitions[0].move_to(BrokerId(3));
  EXPECT_TRUE(learns_leader(3, 2s));
}

TEST_F(Views, NeverGoBackToAnOlderLeaderEpoch) {
  wire::MetadataResponse stale = cluster.describe({});
  cluster.partitions[0].move_to(BrokerId(2));
  ASSERT_TRUE(learns_leader(2));
  for (FakeBroker& broker : cluster.brokers()) {
    broker.on<wire::MetadataRequest>([&](const auto&) { return stale; });
  }
  view.refresh();
  EXPECT_FALSE(learns_leader(1));
}

TEST_F(Views, LeaveABrokerThatHasNotHeardOfAnEpoch) {
  ASSERT_TRUE(learns_leader(1));
  view.connection(BrokerId(1)).connect();
  cluster.simulation.run_for(1s);
  freeze(cluster.broker(1));
  cluster.partitions[0].move_to(BrokerId(2));
  view.observe_epoch(orders, LeaderEpoch(1));
  EXPECT_FALSE(view.leader(orders).id.valid());
  EXPECT_TRUE(learns_leader(2));
}

TEST_F(Views, ReturnToTheBootstrapServersWhenAllKnownBrokersAreGone) {
  for (FakeBroker& broker : cluster.brokers()) {
    broker.on<wire::MetadataRequest>([&](const auto& request) {
      auto response = cluster.describe(request);
      response.brokers.resize(1);
      return response;
    });
  }
  ASSERT_TRUE(learns_leader(1));
  cluster.broker(1).shut_down();
  cluster.partitions[0].move_to(BrokerId(2));
  cluster.broker(2).on<wire::MetadataRequest>(
      [&](const auto& request) { return cluster.describe(request); });
  cluster.broker(3).shut_down();
  view.refresh();
  EXPECT_TRUE(learns_leader(2));
}

TEST_F(Views, StartEpochsOverForATopicThatWasMadeAgain) {
  Metadata metadata;
  metadata.track("orders");
  wire::MetadataResponse remade = cluster.describe({});
  remade.topics[0].topic_id[0] = 1;
  cluster.partitions[0].move_to(BrokerId(2));
  metadata.apply(cluster.describe({}));
  metadata.apply(remade);
  EXPECT_EQ(metadata.leader(orders), (Leader{BrokerId(1), LeaderEpoch(0)}));
}

}  // namespace
}  // namespace faultline::client
