#include "core/client/producer/producer.hpp"
#include "tests/support/transaction_cluster.hpp"

namespace faultline::transaction {
namespace {

using client::Remedy;
using testing::ElementsAre;
using testing::IsEmpty;

/// A producer with the id "tx", whose calls block.
class Writer : private client::ProducerListener {
 public:
  explicit Writer(TransactionCluster& cluster, Duration patience = 5s)
      : producer(cluster.app.runtime(), settings(patience), *this), cluster_(cluster) {
    producer.prepare("orders");
  }

  ErrorCode init() { return call(&client::Producer::init_transactions); }
  ErrorCode commit() { return call(&client::Producer::commit_transaction); }
  ErrorCode abort() { return call(&client::Producer::abort_transaction); }
  ErrorCode send_offsets(const client::Consumer& consumer) {
    return cluster_.app.await<ErrorCode>([&](auto done) {
      return producer.send_offsets(consumer.positions(), consumer.group_metadata(),
                                   std::move(done));
    });
  }
  ErrorCode send(std::string_view value, std::string_view topic = "orders") {
    for (;; cluster_.run_for(100ms)) {
      const auto admission = producer.send({.topic = topic, .value = as_bytes(value)});
      if (!admission) return admission.error();
      if (*admission == client::Admission::accepted) return ErrorCode::none;
    }
  }
  void begin(std::string_view value) {
    ASSERT_EQ(producer.begin_transaction(), ErrorCode::none);
    ASSERT_EQ(send(value), ErrorCode::none);
  }
  /// Repeats a call for as long as it times out.
  ErrorCode insist(ErrorCode (Writer::*attempt)()) {
    ErrorCode error = (this->*attempt)();
    for (int again = 0; again < 100 && producer.remedy() == Remedy::call_again; ++again) {
      error = (this->*attempt)();
    }
    return error;
  }

  client::Producer producer;
  std::vector<ErrorCode> outcomes;

 private:
  static ProducerSettings settings(Duration patience) {
    auto settings = TransactionCluster::client_settings<ProducerSettings>();
    settings.transactional_id = "tx";
    settings.request_timeout = patience / 5;
    settings.max_block = patience;
    settings.delivery_timeout = 2 * patience;
    return settings;
  }
  ErrorCode call(Handle (client::Producer::*start)(Callback<ErrorCode>)) {
    return cluster_.app.await<ErrorCode>(
        [&](auto done) { return (producer.*start)(std::move(done)); });
  }
  void on_delivery(const client::Delivery& delivery) override {
    outcomes.push_back(delivery.error);
  }

  TransactionCluster& cluster_;
};

TEST(TransactionalProducer, CommitsAndAbortsInOneEpoch) {
  TransactionCluster cluster;
  Writer writer(cluster);
  ASSERT_EQ(writer.init(), ErrorCode::none);
  writer.begin("a");
  EXPECT_EQ(writer.commit(), ErrorCode::none);
  writer.begin("written");
  cluster.run_for(1s);
  EXPECT_EQ(writer.abort(), ErrorCode::none);
  writer.begin("unsent");
  EXPECT_EQ(writer.abort(), ErrorCode::none);
  writer.begin("b");
  EXPECT_EQ(writer.commit(), ErrorCode::none);
  EXPECT_THAT(writer.outcomes, ElementsAre(ErrorCode::none, ErrorCode::none,
                                           ErrorCode::transaction_abortable, ErrorCode::none));
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("a", "b"));
  EXPECT_EQ(cluster.describe().producer_epoch, ProducerEpoch(0));
}

TEST(TransactionalProducer, CallsOutOfTurnAreRefusedAndDoNoHarm) {
  TransactionCluster cluster;
  Writer writer(cluster);
  EXPECT_EQ(writer.producer.begin_transaction(), ErrorCode::invalid_txn_state);
  ASSERT_EQ(writer.init(), ErrorCode::none);
  EXPECT_EQ(writer.init(), ErrorCode::invalid_txn_state);
  EXPECT_EQ(writer.send("a"), ErrorCode::invalid_txn_state);
  EXPECT_EQ(writer.commit(), ErrorCode::invalid_txn_state);
  EXPECT_EQ(writer.producer.begin_transaction(), ErrorCode::none);
  EXPECT_EQ(writer.producer.begin_transaction(), ErrorCode::invalid_txn_state);
  EXPECT_EQ(writer.commit(), ErrorCode::none);
  EXPECT_EQ(cluster.state(), "Empty");
}

TEST(TransactionalProducer, ARecordThatIsTooLargeSpoilsItsTransaction) {
  TransactionCluster cluster;
  Writer writer(cluster);
  writer.init();
  writer.begin("a");
  EXPECT_EQ(writer.send(std::string(2 << 20, 'x')), ErrorCode::message_too_large);
  EXPECT_EQ(writer.commit(), ErrorCode::message_too_large);
  EXPECT_EQ(writer.producer.remedy(), Remedy::abort);
  EXPECT_EQ(writer.abort(), ErrorCode::none);
  EXPECT_EQ(writer.producer.remedy(), Remedy::none);
}

TEST(TransactionalProducer, AfterABatchExpiresItAbortsAndGoesOnInANewEpoch) {
  TransactionCluster cluster;
  Writer writer(cluster);
  writer.init();
  sim::Fault doubts =
      cluster.machine(broker_1).perturb("broker.produce-times-out-after-append", 1, 0s);
  writer.begin("doubtful");
  EXPECT_EQ(writer.commit(), ErrorCode::request_timed_out);
  EXPECT_EQ(writer.producer.remedy(), Remedy::call_again);
  EXPECT_EQ(writer.abort(), ErrorCode::invalid_txn_state);
  writer.insist(&Writer::commit);
  ASSERT_EQ(writer.producer.remedy(), Remedy::abort);
  doubts.heal();
  EXPECT_EQ(writer.abort(), ErrorCode::none);
  writer.begin("a");
  EXPECT_EQ(writer.commit(), ErrorCode::none);
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("a"));
  EXPECT_EQ(cluster.describe().producer_epoch, ProducerEpoch(1));
}

TEST(TransactionalProducer, ACommitThatWentUnansweredCannotEndTheNextTransaction) {
  TransactionCluster cluster;
  Writer writer(cluster);
  writer.init();
  writer.begin("a");
  cluster.run_for(1s);
  const Identity first{cluster.describe().producer_id, ProducerEpoch(0)};
  sim::Fault silence =
      cluster.simulation().partition({&cluster.app.machine()}, {&cluster.machine(broker_2)});
  EXPECT_EQ(writer.commit(), ErrorCode::request_timed_out);
  silence.heal();
  EXPECT_EQ(writer.insist(&Writer::commit), ErrorCode::none);
  writer.begin("b");
  cluster.run_for(1s);
  EXPECT_EQ(cluster.try_to_end(first, true), ErrorCode::producer_fenced);
  EXPECT_EQ(writer.abort(), ErrorCode::none);
  EXPECT_THAT(cluster.read(cluster.orders), ElementsAre("a"));
}

TEST(TransactionalProducer, APredecessorLearnsThatItIsFenced) {
  TransactionCluster cluster;
  Writer zombie(cluster);
  zombie.init();
  zombie.begin("a");
  cluster.run_for(1s);
  Writer successor(cluster);
  EXPECT_EQ(successor.init(), ErrorCode::none);
  zombie.send("b");
  EXPECT_EQ(zombie.commit(), ErrorCode::invalid_producer_epoch);
  EXPECT_EQ(zombie.abort(), ErrorCode::producer_fenced);
  EXPECT_EQ(zombie.producer.remedy(), Remedy::give_up);
  EXPECT_EQ(zombie.producer.begin_transaction(), ErrorCode::producer_fenced);
  EXPECT_THAT(cluster.read(cluster.orders), IsEmpty());
}

TEST(TransactionalProducer, EachTransactionIsWholeOrAbsentWhileEveryPointIsPerturbed) {
  TransactionCluster cluster;
  const auto refunds = cluster.create("refunds", {broker_3, broker_1, broker_2});
  Writer writer(cluster);
  ASSERT_EQ(writer.init(), ErrorCode::none);
  std::vector<sim::Fault> faults;
  for (sim::Machine* machine : cluster.simulation().machines()) {
    for (const char* point :
         {"broker.markers-are-put-off", "broker.marker-is-refused", "broker.confirmation-is-slow",
          "broker.transaction-write-times-out", "broker.transaction-coordinator-is-unavailable",
          "broker.produce-times-out-after-append", "producer.connection-drops",
          "producer.connection-to-coordinator-drops", "producer.epoch-is-bumped"}) {
      faults.push_back(machine->perturb(point, 0.15, 2s));
    }
  }
  std::vector<std::string> committed;
  for (int round = 0; round < 100; ++round) {
    const std::string value = std::to_string(round);
    writer.begin(value);
    writer.send(value, refunds.topic);
    cluster.run_for(round % 7 * 10ms);
    if (round % 3 > 0 && writer.insist(&Writer::commit) == ErrorCode::none) {
      committed.push_back(value);
    } else {
      ASSERT_EQ(writer.insist(&Writer::abort), ErrorCode::none) << round;
    }
  }
  faults.clear();
  cluster.run_for(5s);
  EXPECT_GT(committed.size(), 50U);
  EXPECT_EQ(cluster.read(cluster.orders), committed);
  EXPECT_EQ(cluster.read(refunds), committed);
}

class Pipeline : public testing::Test, public client::ConsumerListener {
 public:
  Pipeline() {
    for (const char* value : {"a", "b"}) cluster.produce(cluster.orders, value);
    consumer.subscribe({"orders"});
    writer.init();
    cluster.poll(consumer, values, 10s);
    writer.producer.begin_transaction();
  }

  static ConsumerSettings settings() {
    auto settings = TransactionCluster::client_settings<ConsumerSettings>();
    settings.group_id = "billing";
    settings.enable_auto_commit = false;
    settings.auto_offset_reset = AutoOffsetReset::earliest;
    settings.isolation_level = IsolationLevel::read_committed;
    settings.max_poll_interval = 10s;
    return settings;
  }
  void on_passed(const TopicPartition& /*partition*/, Offset position) override {
    passed = position;
  }

  TransactionCluster cluster;
  Writer writer{cluster};
  client::Consumer consumer{cluster.app.runtime(), settings(), *this};
  std::vector<std::string> values;
  Offset passed;
};

TEST_F(Pipeline, ItsOffsetsCountAfterACommitAndNotAfterAnAbort) {
  EXPECT_EQ(writer.send_offsets(consumer), ErrorCode::none);
  writer.abort();
  cluster.run_for(1s);
  EXPECT_EQ(cluster.stable_offset().error_code, ErrorCode::none);
  EXPECT_EQ(cluster.stable_offset().committed_offset, Offset());
  writer.producer.begin_transaction();
  writer.send_offsets(consumer);
  writer.commit();
  cluster.run_for(1s);
  EXPECT_EQ(cluster.stable_offset().committed_offset, Offset(2));
}

TEST_F(Pipeline, AMemberThatHasLostItsPlaceCannotCommitItsOffsets) {
  cluster.run_for(15s);
  EXPECT_EQ(writer.send_offsets(consumer), ErrorCode::unknown_member_id);
  EXPECT_EQ(writer.producer.remedy(), Remedy::abort);
}

TEST_F(Pipeline, ThePositionPassesAnAbortedTransactionAtTheEndOfTheLog) {
  writer.send("dropped");
  cluster.run_for(1s);
  writer.abort();
  EXPECT_FALSE(cluster.poll(consumer, values));
  EXPECT_EQ(passed, Offset(4));
  EXPECT_EQ(consumer.position(cluster.orders)->offset, Offset(4));
}

/// A consumer in the rack of broker 4, which follows broker 1.
class NearbyReader : public testing::Test, public client::ConsumerListener {
 public:
  NearbyReader() {
    BrokerSettings near = with_selector();
    near.broker_rack = "near";
    cluster.TestCluster::add(broker_4, near);
    events = cluster.create("events", {broker_1, broker_2, broker_4});
    consumer.assign({events});
    cluster.produce(events, "a");
    cluster.poll(consumer, values);
  }

  static BrokerSettings with_selector() {
    BrokerSettings settings;
    settings.replica_selector_class = "org.apache.kafka.common.replica.RackAwareReplicaSelector";
    return settings;
  }
  static ConsumerSettings settings() {
    auto settings = TransactionCluster::client_settings<ConsumerSettings>();
    settings.auto_offset_reset = AutoOffsetReset::earliest;
    settings.client_rack = "near";
    return settings;
  }

  TransactionCluster cluster{with_selector()};
  TopicPartition events;
  client::Consumer consumer{cluster.app.runtime(), settings(), *this};
  std::vector<std::string> values;
};

TEST_F(NearbyReader, ReadsOnWithoutTheLeader) {
  const sim::Fault cut =
      cluster.simulation().partition({&cluster.app.machine()}, {&cluster.machine(broker_1)});
  cluster.produce(events, "b");
  cluster.poll(consumer, values);
  EXPECT_THAT(values, ElementsAre("a", "b"));
}

TEST_F(NearbyReader, GoesBackToTheLeaderWhenItsFollowerDies) {
  cluster.process(broker_4).kill();
  cluster.produce(events, "b", TestAcks::leader);
  cluster.poll(consumer, values, 60s);
  EXPECT_THAT(values, ElementsAre("a", "b"));
}

TEST_F(NearbyReader, LeavesAFollowerThatIsCutOffOnceItsMetadataHasAged) {
  const sim::Fault isolation = cluster.isolate(broker_4);
  cluster.produce(events, "b", TestAcks::leader);
  cluster.poll(consumer, values, 310s);
  EXPECT_THAT(values, ElementsAre("a", "b"));
}

}  // namespace
}  // namespace faultline::transaction
