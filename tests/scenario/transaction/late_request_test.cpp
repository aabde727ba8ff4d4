#include "tests/support/raw_client.hpp"
#include "tests/support/transaction_cluster.hpp"

namespace faultline::transaction {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

ErrorCode write_after_the_abort(TransactionCluster& cluster) {
  const Identity producer = cluster.init();
  cluster.add(producer, cluster.orders);
  cluster.abort(producer);
  const ErrorCode error = cluster.write(producer, cluster.orders, "late");
  cluster.produce(cluster.orders, "plain");
  return error;
}

TEST(LateRequests, AWriteAfterItsAbortIsRefused) {
  TransactionCluster cluster;
  EXPECT_EQ(write_after_the_abort(cluster), ErrorCode::invalid_txn_state);
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("plain"));
}

TEST(Defects, ALateTransactionalWriteStallsReadersForGood) {
  TransactionCluster cluster({}, Defect::late_transactional_write);
  EXPECT_EQ(write_after_the_abort(cluster), ErrorCode::none);
  cluster.run_for(2min);
  EXPECT_THAT(cluster.read(cluster.orders), IsEmpty());
}

TEST(LateRequests, AStrangersWriteIsRefused) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  cluster.add(producer, cluster.orders);
  EXPECT_EQ(cluster.write({producer.id.next(), producer.epoch}, cluster.orders, "a"),
            ErrorCode::invalid_producer_id_mapping);
  EXPECT_EQ(cluster.write({producer.id, producer.epoch.next()}, cluster.orders, "a"),
            ErrorCode::invalid_producer_epoch);
  auto nameless = TransactionCluster::writing(producer, cluster.orders, "a");
  nameless.transactional_id.reset();
  EXPECT_EQ(error_of(cluster.ask(cluster.orders, nameless)),
            ErrorCode::transactional_id_authorization_failed);
  EXPECT_THAT(cluster.log_of(broker_1, cluster.orders), IsEmpty());
}

TEST(LateRequests, AMarkerBetweenTheConfirmationAndTheAppendKeepsTheWriteOut) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  cluster.add(producer, cluster.orders);
  RawClient client(cluster);
  sim::Fault delay = cluster.machine(broker_1).perturb("broker.confirmation-is-slow", 1, 30s);
  client.send(TransactionCluster::writing(producer, cluster.orders, "late"), 9);
  cluster.run_for(20ms);
  delay.heal();
  cluster.abort(producer);
  ASSERT_THAT(client.socket.received, IsEmpty());
  EXPECT_EQ(error_of(client.receive<wire::ProduceRequest>(9)), ErrorCode::invalid_txn_state);
  EXPECT_FALSE(cluster.has_open_transaction(cluster.orders));
}

TEST(LateRequests, PipelinedBatchesKeepTheirOrderWhileTheFirstIsConfirmed) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  cluster.add(producer, cluster.orders);
  RawClient client(cluster);
  const sim::Fault delay = cluster.machine(broker_1).perturb("broker.confirmation-is-slow", 1, 1s);
  client.send(TransactionCluster::writing(producer, cluster.orders, "a", 0), 9);
  client.send(TransactionCluster::writing(producer, cluster.orders, "b", 1), 9);
  cluster.run_for(2s);
  EXPECT_THAT(cluster.log_of(broker_1, cluster.orders), ElementsAre("a", "b"));
}

TEST(LateRequests, ABatchDoesNotOvertakeOneThatCouldNotBeConfirmed) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  cluster.add(producer, cluster.orders);
  sim::Fault outage =
      cluster.machine(broker_2).perturb("broker.transaction-coordinator-is-unavailable", 1, 0s);
  EXPECT_EQ(cluster.write(producer, cluster.orders, "a", 0), ErrorCode::not_enough_replicas);
  outage.heal();
  EXPECT_EQ(cluster.write(producer, cluster.orders, "b", 1),
            ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(cluster.write(producer, cluster.orders, "a", 0), ErrorCode::none);
  EXPECT_EQ(cluster.write(producer, cluster.orders, "b", 1), ErrorCode::none);
}

wire::WriteTxnMarkersRequest aborting(Identity producer, std::int32_t coordinator_epoch) {
  return {.markers = {{producer.id, producer.epoch, false, {{"orders", {0}}}, coordinator_epoch}}};
}

ErrorCode marker_error(const wire::WriteTxnMarkersResponse& response) {
  return response.markers.at(0).topics.at(0).partitions.at(0).error_code;
}

TEST(LateRequests, AnOperatorAbortsAHangingTransaction) {
  BrokerSettings settings;
  settings.transactions.partition_verification_enable = false;
  TransactionCluster cluster(settings);
  EXPECT_EQ(write_after_the_abort(cluster), ErrorCode::none);
  const Identity producer{cluster.describe().producer_id, ProducerEpoch(0)};
  EXPECT_EQ(marker_error(cluster.ask(cluster.orders, aborting(producer, -1))),
            ErrorCode::transaction_coordinator_fenced);
  EXPECT_EQ(marker_error(cluster.ask(cluster.orders, aborting({}, 0))), ErrorCode::invalid_request);
  EXPECT_EQ(marker_error(cluster.ask(cluster.orders, aborting(producer, 0))), ErrorCode::none);
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("plain"));
}

TEST(LateRequests, AConfirmationFromADeposedCoordinatorDoesNotCount) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  cluster.add(producer, cluster.orders);
  cluster.ask(cluster.orders, aborting(producer, 1));
  EXPECT_EQ(cluster.write(producer, cluster.orders, "late"), ErrorCode::not_enough_replicas);
  EXPECT_FALSE(cluster.has_open_transaction(cluster.orders));
}

TEST(LateRequests, AMarkerThatWasSentAgainDoesNotEndTheNextTransaction) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  cluster.begin(producer, "dropped");
  cluster.abort(producer);
  cluster.begin(producer, "kept", 1);

  client::BrokerConnection abandoned(cluster.app.runtime(), {"broker-1", 9093}, {});
  const auto deliver = [&](const wire::WriteTxnMarkersRequest& request) {
    return cluster.app.await<Result<wire::WriteTxnMarkersResponse>>(
        [&](auto done) { return abandoned.send(request, 5s, std::move(done)); });
  };
  auto overtaken = aborting(producer, 0);
  overtaken.serial = {broker_2, BrokerEpoch(0), 1};
  EXPECT_FALSE(deliver(overtaken));
  auto misaddressed = aborting(producer, 0);
  misaddressed.markers[0].topics[0].leader_epochs = {{LeaderEpoch(1)}};
  EXPECT_EQ(marker_error(*deliver(misaddressed)), ErrorCode::unknown_leader_epoch);

  cluster.commit(producer);
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("kept"));
}

}  // namespace
}  // namespace faultline::transaction
