#include "core/wire/messages/delete_topics.hpp"
#include "tests/support/raw_client.hpp"
#include "tests/support/transaction_cluster.hpp"

namespace faultline::transaction {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Transactions, ReadersSeeWhatIsCommittedAndWaitForWhatIsOpen) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  cluster.begin(producer, "kept", 0);
  cluster.commit(producer);
  cluster.begin(producer, "dropped", 1);
  cluster.abort(producer);
  cluster.begin(producer, "open", 2);
  cluster.produce(cluster.orders, "plain");
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("kept"));
  EXPECT_THAT(cluster.read(cluster.orders, IsolationLevel::read_uncommitted),
              ElementsAre("kept", "dropped", "open", "plain"));
  cluster.commit(producer);
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("kept", "open", "plain"));
}

TEST(Transactions, TheFirstSearchForACoordinatorCreatesItsTopicWhichClientsCannotWrite) {
  BrokerSettings settings;
  settings.transactions.state_log_num_partitions = 2;
  TestCluster cluster(3, settings);
  const wire::FindCoordinatorRequest find{"tx", wire::CoordinatorType::transaction};
  EXPECT_EQ(cluster.call(broker_1, find)->error_code, ErrorCode::coordinator_not_available);
  cluster.run_for(1s);
  const TopicPartition states{std::string(transactions_topic), journal::partition_for("tx", 2)};
  EXPECT_EQ(cluster.call(broker_1, find)->node_id, cluster.leader_of(states));
  EXPECT_EQ(cluster.produce(states, "forged"), ErrorCode::invalid_topic_exception);
}

TEST(Transactions, AWriteToANameThatNoTopicCanHaveNeverReachesTheGate) {
  TestCluster cluster(1);
  auto request = TransactionCluster::writing({ProducerId(1), ProducerEpoch(0)},
                                             {std::string(INT16_MAX, 't'), 0}, "lost");
  request.transactional_id = "";
  EXPECT_EQ(cluster.call(broker_1, request)->responses.at(0).partition_responses.at(0).error_code,
            ErrorCode::unknown_topic_or_partition);
}

TEST(Transactions, InvalidRequestsChangeNothing) {
  TransactionCluster cluster;
  for (const wire::Millis timeout : {wire::Millis(0), wire::Millis(16min)}) {
    EXPECT_EQ(cluster.try_to_init({}, timeout).error_code, ErrorCode::invalid_transaction_timeout);
  }
  EXPECT_EQ(cluster.add({ProducerId(1), ProducerEpoch(0)}, cluster.orders),
            ErrorCode::invalid_producer_id_mapping);
  EXPECT_EQ(cluster.describe().error_code, ErrorCode::transactional_id_not_found);
  EXPECT_EQ(cluster.describe("").error_code, ErrorCode::invalid_request);
  EXPECT_EQ(cluster.describe(std::string(INT16_MAX, 'x')).error_code,
            ErrorCode::transactional_id_not_found);

  const Identity producer = cluster.init();
  EXPECT_EQ(cluster.add(producer, cluster.offsets), ErrorCode::topic_authorization_failed);
  const wire::AddPartitionsToTxnRequest mixed{
      "tx", producer.id, producer.epoch, {{"orders", {0, 1}}}};
  const auto answers = cluster.ask(cluster.states, mixed).results.at(0).partitions;
  EXPECT_EQ(answers.at(0).error_code, ErrorCode::operation_not_attempted);
  EXPECT_EQ(answers.at(1).error_code, ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(cluster.try_to_end(producer, true), ErrorCode::invalid_txn_state);
  EXPECT_EQ(cluster.call(broker_1, wire::EndTxnRequest{"tx"})->error_code,
            ErrorCode::not_coordinator);
  EXPECT_EQ(cluster.state(), "Empty");
}

TEST(Transactions, OldVersionsHearOfFencingAsAnInvalidEpoch) {
  TransactionCluster cluster;
  const Identity zombie = cluster.init();
  cluster.init();
  RawClient client(cluster, "raw", "broker-2");
  const wire::EndTxnRequest end{"tx", zombie.id, zombie.epoch};
  EXPECT_EQ(client.call(end, 1)->error_code, ErrorCode::invalid_producer_epoch);
  EXPECT_EQ(client.call(end, 2)->error_code, ErrorCode::producer_fenced);
  const wire::InitProducerIdRequest bump{"tx", 1s, zombie.id, zombie.epoch};
  EXPECT_EQ(client.call(bump, 3)->error_code, ErrorCode::invalid_producer_epoch);
  EXPECT_EQ(client.call(bump, 4)->error_code, ErrorCode::producer_fenced);
}

TEST(Transactions, ListingFiltersByStateAndProducer) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  cluster.begin(producer, "a");
  cluster.ask(cluster.states, wire::InitProducerIdRequest{"idle", 1s});
  const auto list = [&](const wire::ListTransactionsRequest& request) {
    std::vector<std::string> ids;
    for (const auto& listed : cluster.ask(cluster.states, request).transaction_states) {
      ids.push_back(listed.transactional_id);
    }
    return ids;
  };
  EXPECT_THAT(list({}), ElementsAre("idle", "tx"));
  EXPECT_THAT(list({{"Empty", "Dead"}}), ElementsAre("idle"));
  EXPECT_THAT(list({{}, {producer.id}}), ElementsAre("tx"));
  EXPECT_THAT(list({{"ongoing"}}), IsEmpty());
  EXPECT_THAT(cluster.describe().topics, ElementsAre(wire::TopicPartitions{"orders", {0}}));
}

/// Returns what becomes of the predecessor's next write.
ErrorCode take_over_in_a_transaction(TransactionCluster& cluster) {
  const Identity zombie = cluster.init();
  cluster.begin(zombie, "first");
  EXPECT_EQ(cluster.try_to_init().error_code, ErrorCode::concurrent_transactions);
  cluster.run_for(100ms);
  const Identity successor = cluster.init();
  const ErrorCode error = cluster.write(zombie, cluster.orders, "zombie", 1);
  EXPECT_EQ(cluster.try_to_end(zombie, true), ErrorCode::producer_fenced);
  EXPECT_EQ(cluster.add(successor, cluster.orders), ErrorCode::none);
  cluster.commit(successor);
  return error;
}

TEST(Transactions, ASuccessorAbortsAndFencesItsPredecessor) {
  TransactionCluster cluster;
  EXPECT_EQ(take_over_in_a_transaction(cluster), ErrorCode::invalid_producer_epoch);
  EXPECT_THAT(cluster.read(cluster.orders), IsEmpty());
}

TEST(Defects, AnUnfencedPredecessorWritesIntoItsSuccessorsTransaction) {
  TransactionCluster cluster({}, Defect::unfenced_predecessor);
  EXPECT_EQ(take_over_in_a_transaction(cluster), ErrorCode::none);
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("zombie"));
}

TEST(Transactions, ABumpCanBeRepeatedAtTheNextCoordinator) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  const auto bumped = cluster.try_to_init(producer);
  EXPECT_EQ(bumped.producer_epoch, producer.epoch.next());
  cluster.fail_over(cluster.states);
  EXPECT_EQ(cluster.try_to_init(producer), bumped);
}

TEST(Transactions, ATransactionTimesOutByElapsedTimeWhateverTheWallClockDoes) {
  TransactionCluster cluster;
  const Identity producer = cluster.init(30s);
  cluster.begin(producer, "slow");
  cluster.machine(broker_2).jump_clock(1h);
  cluster.run_for(25s);
  EXPECT_EQ(cluster.state(), "Ongoing");
  cluster.machine(broker_2).jump_clock(-2h);
  cluster.run_for(16s);
  EXPECT_EQ(cluster.state(), "CompleteAbort");
  EXPECT_FALSE(cluster.has_open_transaction(cluster.orders));
  EXPECT_EQ(cluster.try_to_end(producer, true), ErrorCode::producer_fenced);
}

TEST(Transactions, AStartInTheFutureDoesNotPutOffTheTimeOutAtTheNextCoordinator) {
  TransactionCluster cluster;
  cluster.machine(broker_2).jump_clock(24h);
  cluster.begin(cluster.init(30s), "slow");
  cluster.fail_over(cluster.states);
  EXPECT_EQ(cluster.state(), "Ongoing");
  cluster.run_for(41s);
  EXPECT_EQ(cluster.state(), "CompleteAbort");
}

TEST(Transactions, AnIdleIdExpiresForGood) {
  BrokerSettings settings;
  settings.transactions.transactional_id_expiration = 10s;
  settings.transactions.expiry_check_interval = 1s;
  TransactionCluster cluster(settings);
  const Identity producer = cluster.init();
  cluster.begin(producer, "a");
  cluster.run_for(20s);
  cluster.commit(producer);
  cluster.run_for(12s);
  EXPECT_EQ(cluster.add(producer, cluster.orders), ErrorCode::invalid_producer_id_mapping);
  cluster.fail_over(cluster.states);
  EXPECT_EQ(cluster.describe().error_code, ErrorCode::transactional_id_not_found);
  EXPECT_NE(cluster.init().id, producer.id);
}

/// The coordinator dies when one of two partitions has its marker. Returns the other.
TopicPartition fail_between_markers(TransactionCluster& cluster) {
  auto refunds = cluster.create("refunds", {broker_3, broker_1, broker_2});
  const Identity producer = cluster.init();
  cluster.begin(producer, "order");
  cluster.add(producer, refunds);
  cluster.write(producer, refunds, "refund");
  sim::Fault refusals = cluster.machine(broker_3).perturb("broker.marker-is-refused", 1, 0s);
  EXPECT_EQ(cluster.try_to_end(producer, true), ErrorCode::none);
  cluster.run_for(1s);
  EXPECT_EQ(cluster.try_to_end(producer, true), ErrorCode::concurrent_transactions);
  EXPECT_EQ(cluster.try_to_end(producer, false), ErrorCode::invalid_txn_state);
  cluster.fail_over(cluster.states);
  refusals.heal();
  cluster.run_for(2s);
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("order"));
  return refunds;
}

TEST(Transactions, TheNextCoordinatorFinishesWhatWasDecided) {
  TransactionCluster cluster;
  EXPECT_THAT(cluster.read(fail_between_markers(cluster)), ElementsAre("refund"));
  EXPECT_EQ(cluster.state(), "CompleteCommit");
}

TEST(Defects, AForgottenPrepareTearsTheTransaction) {
  TransactionCluster cluster({}, Defect::forgotten_prepare);
  EXPECT_THAT(cluster.read(fail_between_markers(cluster)), IsEmpty());
}

TEST(Transactions, MarkersFollowALeaderChangeAndPassOverADeletedTopic) {
  TransactionCluster cluster;
  const auto doomed = cluster.create("doomed", {broker_3, broker_2});
  const Identity producer = cluster.init();
  cluster.begin(producer, "a");
  cluster.add(producer, doomed);
  ASSERT_TRUE(cluster.call(cluster.controller(),
                           wire::DeleteTopicsRequest{.topics = {{.name = "doomed"}}}));
  const sim::Fault refusals = cluster.machine(broker_1).perturb("broker.marker-is-refused", 1, 0s);
  EXPECT_EQ(cluster.try_to_end(producer, true), ErrorCode::none);
  cluster.fail_over(cluster.orders);
  EXPECT_EQ(cluster.state(), "CompleteCommit");
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("a"));
}

TEST(Transactions, ADecisionInDoubtIsNeverReversed) {
  TransactionCluster cluster;
  const Identity producer = cluster.init(1s);
  cluster.begin(producer, "a");
  sim::Fault doubts =
      cluster.machine(broker_2).perturb("broker.transaction-write-times-out", 1, 0s);
  EXPECT_EQ(cluster.try_to_end(producer, true), ErrorCode::coordinator_not_available);
  EXPECT_EQ(cluster.try_to_end(producer, false), ErrorCode::concurrent_transactions);
  cluster.run_for(20s);
  doubts.heal();
  cluster.run_for(2s);
  EXPECT_EQ(cluster.try_to_end(producer, true), ErrorCode::none);
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("a"));
}

TEST(Transactions, ADeposedCoordinatorDoesNotTakeALaterCommitForARetry) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  cluster.begin(producer, "a");
  cluster.commit(producer);
  const sim::Fault isolation = cluster.isolate(broker_2);
  cluster.run_until_led_by(cluster.states, broker_3);
  cluster.run_for(1s);
  cluster.begin(producer, "b", 1);
  const auto answer =
      cluster.call(broker_2, wire::EndTxnRequest{"tx", producer.id, producer.epoch, true});
  EXPECT_EQ(answer->error_code, ErrorCode::coordinator_not_available);
}

TEST(Transactions, BothJournalsStaySmallAndLoadOnceCompacted) {
  BrokerSettings settings;
  settings.log_cleaner_backoff = 1s;
  TransactionCluster cluster(settings);
  const Identity producer = cluster.init();
  for (int round = 1; round <= 100; ++round) {
    ASSERT_EQ(cluster.stage(producer, round), ErrorCode::none);
    round <= 80 ? cluster.commit(producer) : cluster.abort(producer);
  }
  cluster.stage(producer, 500);
  cluster.run_for(5s);
  for (const TopicPartition& journal : {cluster.states, cluster.offsets}) {
    const wire::FetchRequest fetch{
        .topics = {{journal.topic, {{.fetch_offset = Offset(0), .partition_max_bytes = 1 << 20}}}}};
    wire::BatchSplitter batches(cluster.ask(journal, fetch).responses[0].partitions[0].records);
    while (const auto batch = batches.next()) {
      if (batch->base_offset() >= Offset(100) || batch->control()) continue;
      EXPECT_EQ(batch->record_count(), 0) << journal.topic;
    }
  }
  cluster.fail_over(cluster.states);
  cluster.fail_over(cluster.offsets);
  EXPECT_EQ(cluster.stable_offset().error_code, ErrorCode::unstable_offset_commit);
  cluster.run_for(70s);
  EXPECT_EQ(cluster.state(), "CompleteAbort");
  EXPECT_EQ(cluster.stable_offset().committed_offset, Offset(80));
}

TEST(Transactions, AnOffsetIsUnstableUntilItsMarker) {
  TransactionCluster cluster;
  const Identity producer = cluster.init();
  EXPECT_EQ(cluster.stage(producer, 7), ErrorCode::none);
  EXPECT_EQ(cluster.stable_offset().error_code, ErrorCode::unstable_offset_commit);
  cluster.commit(producer);
  EXPECT_EQ(cluster.stable_offset().committed_offset, Offset(7));
  EXPECT_EQ(cluster.stage_without_adding(producer, 8), ErrorCode::invalid_txn_state);
  EXPECT_EQ(cluster.stable_offset().committed_offset, Offset(7));
}

TEST(Defects, AnUnstableOffsetFetchGivesAnOffsetThatACommitHasPassed) {
  TransactionCluster cluster({}, Defect::unstable_offset_fetch);
  const Identity producer = cluster.init();
  cluster.stage(producer, 7);
  cluster.commit(producer);
  cluster.stage(producer, 9);
  const sim::Fault refusals = cluster.machine(broker_3).perturb("broker.marker-is-refused", 1, 0s);
  EXPECT_EQ(cluster.try_to_end(producer, true), ErrorCode::none);
  EXPECT_EQ(cluster.stable_offset().committed_offset, Offset(7));
}

}  // namespace
}  // namespace faultline::transaction
